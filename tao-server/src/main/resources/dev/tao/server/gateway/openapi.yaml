# Served as /openapi.json. OpenApiTest holds it against the routes and their real replies.
openapi: 3.1.0
info:
  title: tao
  version: '1'
  description: >-
    Objects, newest-first association lists and counts. Ids and versions are strings in replies, and strings or numbers in
    requests. An unknown key or parameter is an error.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: /
security:
  - token: []
  - {}
paths:
  # To OpenAPI, /v1/objects/{type} and /v1/objects/{id} are one path.
  /v1/objects/{type_or_id}:
    post:
      operationId: obj_add
      summary: Create an object under a new id
      parameters:
        - {name: type_or_id, in: path, required: true, description: An object type., schema: {type: string}}
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/ObjAdd'}}}}
      responses:
        '201': {$ref: '#/components/responses/Object'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: obj_get_any
      summary: Read an object of whichever type has the id, or find one by a unique field
      description: With a type and a field this is obj_find, as in /v1/objects/user?username=Ada.
      parameters:
        - {name: type_or_id, in: path, required: true, description: 'An id, or for a look-up an object type.', schema: {type: string}}
        - $ref: '#/components/parameters/unique'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Object'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/objects/{type}/{id}:
    get:
      operationId: obj_get
      summary: Read an object
      parameters:
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Object'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      operationId: obj_put
      summary: Create an object under your own id, or replace all its fields
      parameters:
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/ObjWrite'}}}}
      responses:
        '200': {$ref: '#/components/responses/Object'}
        '201': {$ref: '#/components/responses/Object'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: obj_update
      summary: Change some fields, or add to them; null unsets one
      parameters:
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/ObjUpdate'}}}}
      responses:
        '200': {$ref: '#/components/responses/Object'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: obj_delete
      summary: Delete an object and leave its edges
      parameters:
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/if_version'
        - $ref: '#/components/parameters/if_exists'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      responses:
        '200': {$ref: '#/components/responses/Deleted'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/objects/{type}/{id}/erase:
    post:
      operationId: erase
      summary: Delete an object and its edges, as a durable job
      parameters:
        - $ref: '#/components/parameters/type'
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Erase'}}}}
      responses:
        '202': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{job}:
    get:
      operationId: job
      summary: Read how far a job is
      parameters:
        - $ref: '#/components/parameters/job'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/assocs/{id1}/{atype}:
    get:
      operationId: assoc_range
      summary: Read a page of a list
      description: With high or low this is assoc_time_range, and with id2 it is assoc_get.
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/pos'
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/order'
        - $ref: '#/components/parameters/high'
        - $ref: '#/components/parameters/low'
        - $ref: '#/components/parameters/expand'
        - $ref: '#/components/parameters/id2s'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Page'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/assocs/{id1}/{atype}/count:
    get:
      operationId: assoc_count
      summary: Count a list, and read its sums
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/sums'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Count'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/assocs/{id1}/{atype}/{id2}:
    get:
      operationId: assoc_get
      summary: Read one edge
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/id2'
        - $ref: '#/components/parameters/high'
        - $ref: '#/components/parameters/low'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Assoc'}
        default: {$ref: '#/components/responses/Problem'}
    put:
      operationId: assoc_add
      summary: Add or replace an edge, and its inverse
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/id2'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/AssocAdd'}}}}
      responses:
        '200': {$ref: '#/components/responses/Assoc'}
        '201': {$ref: '#/components/responses/Assoc'}
        default: {$ref: '#/components/responses/Problem'}
    patch:
      operationId: assoc_update
      summary: Change the time or some fields of an edge, and of its inverse; null unsets a field
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/id2'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/AssocAdd'}}}}
      responses:
        '200': {$ref: '#/components/responses/Assoc'}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: assoc_delete
      summary: Delete an edge, and its inverse
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/id2'
        - $ref: '#/components/parameters/if_version'
        - $ref: '#/components/parameters/if_exists'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      responses:
        '200': {$ref: '#/components/responses/Deleted'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/assocs/{id1}/{atype}/{id2}/change-type:
    post:
      operationId: assoc_change_type
      summary: Give an edge another type
      description: The two types must have the same from and the same to; any matches every type.
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/id2'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/ChangeType'}}}}
      responses:
        '200': {$ref: '#/components/responses/Assoc'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/intersect:
    get:
      operationId: intersect
      summary: Read the ids that two lists share
      description: The two types must have the same to; any matches every type.
      parameters:
        - $ref: '#/components/parameters/list'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Ids'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/feed/{id}/{via}/{atype}:
    get:
      operationId: feed
      summary: Merge the lists of an id's neighbours, newest first
      description: The to of via must be the from of atype; any matches every type.
      parameters:
        - $ref: '#/components/parameters/id'
        - $ref: '#/components/parameters/via'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/high'
        - $ref: '#/components/parameters/low'
        - $ref: '#/components/parameters/expand'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Page'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/changes:
    get:
      operationId: changes
      summary: Follow every write
      description: With no cursor it begins at the oldest change kept, and with after=now at the present.
      parameters:
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/wait'
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/Changes'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/batch:
    post:
      operationId: batch
      summary: Run up to 1,000 independent operations
      parameters:
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Operations'}}}}
      responses:
        '200': {$ref: '#/components/responses/BatchResults'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/transactions:
    post:
      operationId: transaction
      summary: Make up to 100 writes on any shards, all or none
      parameters:
        - $ref: '#/components/parameters/ticket'
        - $ref: '#/components/parameters/idempotency'
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Operations'}}}}
      responses:
        '200': {$ref: '#/components/responses/Results'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/schema:
    get:
      operationId: schema
      summary: Read the schema
      responses:
        '200': {$ref: '#/components/responses/Schema'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/status:
    get:
      operationId: status
      summary: Read what tao status --json prints
      responses:
        '200': {$ref: '#/components/responses/Status'}
        default: {$ref: '#/components/responses/Problem'}
  /healthz:
    get:
      operationId: healthz
      summary: Whether the process is alive
      security: []
      responses:
        '200': {$ref: '#/components/responses/Probe'}
        default: {$ref: '#/components/responses/Problem'}
  /readyz:
    get:
      operationId: readyz
      summary: Whether the node should be sent requests
      security: []
      responses:
        '200': {$ref: '#/components/responses/Probe'}
        default: {$ref: '#/components/responses/Problem'}
  /metrics:
    get:
      operationId: metrics
      summary: Read the process's metrics
      responses:
        '200': {$ref: '#/components/responses/Metrics'}
        default: {$ref: '#/components/responses/Problem'}
  /openapi.json:
    get:
      operationId: openapi
      summary: Read this document
      responses:
        '200': {$ref: '#/components/responses/Document'}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed once the node is given any token.}
  parameters:
    type: {name: type, in: path, required: true, description: An object type., schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    id1: {name: id1, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    id2: {name: id2, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    atype: {name: atype, in: path, required: true, description: "An association type or, in a read, one of the schema's lists.", schema: {type: string}}
    via: {name: via, in: path, required: true, description: The association type that leads to the neighbours., schema: {type: string}}
    job: {name: job, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, description: The most to return. A page may be shorter and still have a next., schema: {type: integer, minimum: 1}}
    pos: {name: pos, in: query, description: How many edges to skip., schema: {type: integer, minimum: 0}}
    after: {name: after, in: query, description: The next of the page before., schema: {type: string}}
    order: {name: order, in: query, schema: {type: string, enum: [desc, asc], default: desc}}
    high: {name: high, in: query, description: The latest time to include., schema: {type: integer, format: int64}}
    low: {name: low, in: query, description: The earliest time to include., schema: {type: integer, format: int64}}
    expand: {name: expand, in: query, description: Adds the object at id2 to each edge., schema: {type: boolean}}
    id2s: {name: id2, in: query, description: Only the edges to these ids., explode: false, schema: {type: array, maxItems: 6000, items: {$ref: '#/components/schemas/Id'}}}
    list:
      name: list
      in: query
      required: true
      description: Twice, each as an id and a type, such as 7/follows.
      schema: {type: array, minItems: 2, maxItems: 2, items: {type: string}}
    unique:
      name: unique
      in: query
      description: For a look-up, one parameter with the name of a unique field and the value to find.
      style: form
      explode: true
      schema: {type: object, maxProperties: 1, additionalProperties: {type: string}}
    sums: {name: sums, in: query, description: 'False gives the count alone, even while a sum is being filled.', schema: {type: boolean, default: true}}
    wait: {name: wait, in: query, description: Milliseconds to wait for a change., schema: {type: integer, minimum: 0}}
    if_version: {name: if_version, in: query, schema: {$ref: '#/components/schemas/Id'}}
    if_exists: {name: if_exists, in: query, schema: {type: boolean}}
    consistency: {name: consistency, in: query, schema: {type: string, enum: [cached, latest], default: cached}}
    max_staleness: {name: max_staleness, in: query, description: In milliseconds., schema: {type: integer, minimum: 0}}
    ticket: {name: Tao-Ticket, in: header, description: Tickets of writes that must come before this request., schema: {type: string}}
    idempotency: {name: Idempotency-Key, in: header, description: 'Makes a write apply once, however often it is sent.', schema: {type: string}}
  responses:
    Object:
      description: The object
      headers: &stamps
        Tao-Ticket: {description: After a write. Send it with later reads to see the write., schema: {type: string}}
        Tao-Stamp: {description: The moment of its shard that the reply is exact for., schema: {type: string}}
        Tao-Stale-Ms: {description: 'How stale a read may be, when that is over 1 s.', schema: {type: integer}}
      content: {application/json: {schema: {$ref: '#/components/schemas/Object'}}}
    Assoc:
      description: The edge
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Assoc'}}}
    Page:
      description: Edges, in list order
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Page'}}}
    Count:
      description: How many edges the list has, and its sums
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}
    Deleted:
      description: Whether there was anything to delete
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Deleted'}}}
    Ids:
      description: Ids, in the shorter list's order
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Ids'}}}
    Job:
      description: The job
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}
    Results:
      description: One result for each operation, in order
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Results'}}}
    BatchResults:
      description: One result for each operation, in order, and how many failed
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/BatchResults'}}}
    Changes:
      description: Changes, in order within each shard
      content: {application/json: {schema: {$ref: '#/components/schemas/Changes'}}}
    Schema:
      description: The schema, in the shape of a schema file
      content: {application/json: {schema: {$ref: '#/components/schemas/Schema'}}}
    Status:
      description: The nodes, the databases and what is wrong
      content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}
    Probe:
      description: It is
      content: {application/json: {schema: {$ref: '#/components/schemas/Probe'}}}
    Metrics:
      description: Prometheus's text format
      content: {text/plain: {schema: {type: string}}}
    Document:
      description: An OpenAPI document
      content: {application/json: {schema: {type: object, required: [openapi, paths]}}}
    Problem:
      description: An RFC 9457 problem document
      headers:
        Retry-After: {description: 'With 429 and 503, the seconds to wait.', schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    Id: {type: string, pattern: '^[0-9]{1,19}$'}
    GivenId: {oneOf: [{$ref: '#/components/schemas/Id'}, {type: integer, format: int64, minimum: 0}]}
    Fields:
      type: object
      description: >-
        Values by the names in the schema. Bytes are base64 and ids are strings. A time is milliseconds since 1970, and in a
        request may be ISO 8601 text.
      additionalProperties: {type: [string, number, boolean, 'null']}
    Inverse: {type: string, enum: [done, pending], description: After a write to a type with an inverse.}
    Derived: {type: string, enum: [done, pending], description: After a write that can move an entry of one of the schema's lists.}
    Cursor: {type: [string, 'null'], description: Null when nothing more matches.}
    Object:
      type: object
      additionalProperties: false
      required: [id, type, version, fields]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        type: {type: string}
        version: {$ref: '#/components/schemas/Id'}
        fields: {$ref: '#/components/schemas/Fields'}
        derived: {$ref: '#/components/schemas/Derived'}
    Assoc:
      type: object
      additionalProperties: false
      required: [id1, atype, id2, time, version, fields]
      properties:
        id1: {$ref: '#/components/schemas/Id'}
        atype: {type: string}
        id2: {$ref: '#/components/schemas/Id'}
        time: {type: integer, format: int64}
        version: {$ref: '#/components/schemas/Id'}
        fields: {$ref: '#/components/schemas/Fields'}
        inverse: {$ref: '#/components/schemas/Inverse'}
        derived: {$ref: '#/components/schemas/Derived'}
        object: {oneOf: [{$ref: '#/components/schemas/Object'}, {type: 'null'}], description: With expand.}
    Page:
      type: object
      additionalProperties: false
      required: [assocs, next]
      properties:
        assocs: {type: array, items: {$ref: '#/components/schemas/Assoc'}}
        next: {$ref: '#/components/schemas/Cursor'}
    Ids:
      type: object
      additionalProperties: false
      required: [ids, next]
      properties:
        ids: {type: array, items: {$ref: '#/components/schemas/Id'}}
        next: {$ref: '#/components/schemas/Cursor'}
    Count:
      type: object
      additionalProperties: false
      required: [count]
      properties:
        count: {type: integer, format: int64}
        sums: {type: object, description: 'By field, where the schema declares any.', additionalProperties: {type: integer, format: int64}}
    Deleted:
      type: object
      additionalProperties: false
      required: [deleted]
      properties:
        deleted: {type: boolean}
        inverse: {$ref: '#/components/schemas/Inverse'}
        derived: {$ref: '#/components/schemas/Derived'}
    Job:
      type: object
      additionalProperties: false
      required: [job, done, rows]
      properties:
        job: {type: string}
        done: {type: boolean}
        rows: {type: integer, format: int64}
        derived: {$ref: '#/components/schemas/Derived'}
    Changes:
      type: object
      additionalProperties: false
      required: [changes, next]
      properties:
        next: {type: string}
        changes:
          type: array
          items:
            type: object
            description: An object or an edge. A delete has no time and no fields.
            additionalProperties: false
            required: [op, version, shard, stamp]
            properties:
              op: {type: string, enum: [obj_put, obj_delete, assoc_add, assoc_delete]}
              id: {$ref: '#/components/schemas/Id'}
              type: {type: string}
              id1: {$ref: '#/components/schemas/Id'}
              atype: {type: string}
              id2: {$ref: '#/components/schemas/Id'}
              time: {type: integer, format: int64}
              version: {$ref: '#/components/schemas/Id'}
              fields: {$ref: '#/components/schemas/Fields'}
              shard: {type: integer}
              stamp: {$ref: '#/components/schemas/Id'}
    Results:
      type: object
      additionalProperties: false
      required: [results]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/Result'}}
        derived: {$ref: '#/components/schemas/Derived'}
    BatchResults:
      type: object
      additionalProperties: false
      required: [results, failed]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/Result'}}
        failed: {type: integer, description: How many results have a status of 400 or more.}
    Result:
      type: object
      additionalProperties: false
      required: [status, body, stamp]
      properties:
        status: {type: integer}
        body: {type: object, description: What the operation's own route would answer.}
        stamp: {type: [string, 'null']}
        stale_ms: {type: integer, format: int64}
    Schema:
      type: object
      additionalProperties: false
      required: [objects, associations]
      properties:
        objects: {type: object, additionalProperties: {type: object}}
        associations: {type: object, additionalProperties: {type: object, required: [from, to, limit]}}
        lists: {type: object, additionalProperties: {type: object, required: [of, limit]}}
    Status:
      type: object
      additionalProperties: false
      required: [shards, nodes, databases, moves, problems, shard_reads, shard_stale_ms, hot_keys]
      properties:
        shards: {type: integer}
        nodes: {type: array, items: {type: object, required: [id, role, address], description: 'Its counters too, if it answered.'}}
        databases: {type: array, items: {type: object, required: [name, shards, reachable, holds]}}
        moves: {type: array, items: {type: object, required: [shard, from, to, stage, rows]}}
        problems: {type: array, items: {type: string}}
        shard_reads: {type: array, items: {type: integer, format: int64}, description: 'By shard, since the followers started.'}
        shard_stale_ms: {type: array, items: {type: integer, format: int64}}
        hot_keys: {type: array, items: {type: object, required: [id, type, list, reads_per_second]}}
    Probe:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: {type: string, enum: [alive, ready]}
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        step: {type: integer, description: 'The lowest step of a transaction that failed, from 0.'}
        field: {type: string, description: 'With not_unique, the field whose value another object holds.'}
        code:
          type: string
          enum: [invalid_request, unknown_type, cross_shard, unauthorized, forbidden, not_found, method_not_allowed, ambiguous_id,
            condition_failed, not_unique, key_reused, cursor_expired, too_large, overloaded, internal, unsupported, too_stale, unavailable,
            outcome_unknown]
    Erase:
      type: object
      additionalProperties: false
      properties:
        shared_edges:
          type: string
          enum: [keep, delete]
          description: What becomes of the edges that have the id at an end of any. Needed where another type has the id.
        if_version: {$ref: '#/components/schemas/GivenId'}
        if_exists: {type: boolean}
    ObjAdd:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: '#/components/schemas/Fields'}
        near: {$ref: '#/components/schemas/GivenId'}
    ObjWrite:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: '#/components/schemas/Fields'}
        if_version: {$ref: '#/components/schemas/GivenId'}
        if_exists: {type: boolean}
    ObjUpdate:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: '#/components/schemas/Fields'}
        add: {type: object, description: 'Amounts to add to other fields, of type int or float.', additionalProperties: {type: number}}
        if_version: {$ref: '#/components/schemas/GivenId'}
        if_exists: {type: boolean}
    AssocAdd:
      type: object
      additionalProperties: false
      properties:
        time: {type: integer, format: int64, description: Without it a new edge gets the present and an old one keeps its own.}
        fields: {$ref: '#/components/schemas/Fields'}
        if_version: {$ref: '#/components/schemas/GivenId'}
        if_exists: {type: boolean}
    ChangeType:
      type: object
      additionalProperties: false
      required: [to]
      properties:
        to: {type: string}
        if_version: {$ref: '#/components/schemas/GivenId'}
        if_exists: {type: boolean}
    Operations:
      type: object
      additionalProperties: false
      required: [ops]
      properties:
        ops:
          type: array
          items:
            type: object
            description: >-
              The op, and as keys the names of its route's path, query and body. obj_find takes type, field and value. A
              transaction takes writes, require_object and require_assoc, and there an id, near or an id field may be "$N": the
              object that step N created.
            required: [op]
            properties:
              op: {type: string}
