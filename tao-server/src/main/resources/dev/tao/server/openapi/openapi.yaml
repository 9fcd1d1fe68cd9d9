# What /openapi.json says for any schema. The classes of this package copy parts of it for each declared type.
# OpenApiTest holds the result against the routes and their real replies.
openapi: 3.1.0
info:
  title: tao
  version: '1'
  description: >-
    Objects, newest-first association lists and counts. Ids and versions are strings in replies, and strings or numbers in
    requests. An unknown key or parameter is an error. A follower's document also has paths and operations for each type in its
    schema, with typed fields. A leader serves no graph, and its document has only those that take any type.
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
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: obj_get_any
      summary: Read an object of whichever type has the id, or find one by a unique field
      description: >-
        With a type and a field this is obj_find, as in /v1/objects/user?username=Ada. With a type alone it is obj_scan,
        which gives a page of Objects, and which each type's own path describes.
      parameters:
        - {name: type_or_id, in: path, required: true, description: 'An id, or for a look-up an object type.', schema: {type: string}}
        - $ref: '#/components/parameters/unique'
        - $ref: '#/components/parameters/fields'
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
        - $ref: '#/components/parameters/fields'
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
        - $ref: '#/components/parameters/except'
        - $ref: '#/components/parameters/fields'
        - $ref: '#/components/parameters/cursors'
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
      description: With high, low or limit the edges are read to count them, and there are no sums.
      parameters:
        - $ref: '#/components/parameters/id1'
        - $ref: '#/components/parameters/atype'
        - $ref: '#/components/parameters/sums'
        - $ref: '#/components/parameters/high'
        - $ref: '#/components/parameters/low'
        - $ref: '#/components/parameters/count_limit'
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/AssocUpdate'}}}}
      responses:
        '200': {$ref: '#/components/responses/Assoc'}
        '403': {$ref: '#/components/responses/Forbidden'}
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
        '403': {$ref: '#/components/responses/Forbidden'}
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
        - $ref: '#/components/parameters/atypes'
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/after'
        - $ref: '#/components/parameters/high'
        - $ref: '#/components/parameters/low'
        - $ref: '#/components/parameters/expand'
        - $ref: '#/components/parameters/self'
        - $ref: '#/components/parameters/except'
        - $ref: '#/components/parameters/except_via'
        - $ref: '#/components/parameters/fields'
        - $ref: '#/components/parameters/cursors'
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
        - $ref: '#/components/parameters/types'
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
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Steps'}}}}
      responses:
        '200': {$ref: '#/components/responses/Results'}
        '403': {$ref: '#/components/responses/Forbidden'}
        default: {$ref: '#/components/responses/Problem'}
  /graphql:
    post:
      operationId: graphql
      summary: Run a GraphQL query
      description: Introspection gives its schema.
      parameters:
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/GraphQlRequest'}}}}
      responses:
        '200': {$ref: '#/components/responses/GraphQl'}
        default: {$ref: '#/components/responses/GraphQlProblem'}
    get:
      operationId: graphql_get
      summary: Run a GraphQL query that is in the URL
      parameters:
        - {name: query, in: query, required: true, schema: {type: string}}
        - {name: operationName, in: query, schema: {type: string}}
        - {name: variables, in: query, description: A JSON object., schema: {type: string}}
        - $ref: '#/components/parameters/consistency'
        - $ref: '#/components/parameters/max_staleness'
        - $ref: '#/components/parameters/ticket'
      responses:
        '200': {$ref: '#/components/responses/GraphQl'}
        default: {$ref: '#/components/responses/GraphQlProblem'}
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
    token: {type: http, scheme: bearer, description: Needed once the node is given any token. A read token opens only reads.}
  parameters:
    type: {name: type, in: path, required: true, description: An object type., schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    id1: {name: id1, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    id2: {name: id2, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
    atype: {name: atype, in: path, required: true, description: "An association type or, in a read, one of the schema's lists.", schema: {type: string}}
    via: {name: via, in: path, required: true, description: The association type that leads to the neighbours., schema: {type: string}}
    atypes: {name: atype, in: path, required: true, description: 'Up to 8 association types or lists, joined by commas.', schema: {type: string}}
    job: {name: job, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, description: The most to return. A page may be shorter and still have a next., schema: {type: integer, minimum: 1}}
    pos: {name: pos, in: query, description: How many edges to skip., schema: {type: integer, minimum: 0}}
    after: {name: after, in: query, description: The next of the page before., schema: {type: string}}
    order: {name: order, in: query, schema: {type: string, enum: [desc, asc], default: desc}}
    high: {name: high, in: query, description: The latest time to include., schema: {type: integer, format: int64}}
    low: {name: low, in: query, description: The earliest time to include., schema: {type: integer, format: int64}}
    expand: {name: expand, in: query, description: Adds the object at id2 to each edge., schema: {type: boolean}}
    id2s: {name: id2, in: query, description: Only the edges to these ids., explode: false, schema: {type: array, maxItems: 6000, items: {$ref: '#/components/schemas/Id'}}}
    fields: {name: fields, in: query, description: The only fields to return of each object., explode: false, schema: {type: array, items: {$ref: '#/components/schemas/FieldName'}}}
    cursors: {name: cursors, in: query, description: Gives each row a cursor that after takes., schema: {type: boolean}}
    except: {name: except, in: query, description: Leaves out the edges whose id2 is in one of these lists., schema: {$ref: '#/components/schemas/Exclusions'}}
    except_via: {name: except_via, in: query, description: Leaves out the neighbours that are in one of these lists., schema: {$ref: '#/components/schemas/Exclusions'}}
    self: {name: self, in: query, description: Adds the id's own lists., schema: {type: boolean}}
    count_limit: {name: limit, in: query, description: Stops counting at this number., schema: {type: integer, minimum: 1}}
    types:
      name: type
      in: query
      description: The only types to return. An association type does not stand for its inverse.
      explode: false
      schema: {type: array, minItems: 1, items: {type: string}}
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
  headers:
    Tao-Ticket: {description: After a write. Send it with later reads to see the write., schema: {type: string}}
    Tao-Stamp: {description: The moment of its shard that the reply is exact for., schema: {type: string}}
    Tao-Stale-Ms: {description: 'How stale a read may be, when that is over 1 s.', schema: {type: integer}}
  responses:
    Object:
      description: The object
      headers: &stamps
        Tao-Ticket: {$ref: '#/components/headers/Tao-Ticket'}
        Tao-Stamp: {$ref: '#/components/headers/Tao-Stamp'}
        Tao-Stale-Ms: {$ref: '#/components/headers/Tao-Stale-Ms'}
      content: {application/json: {schema: {$ref: '#/components/schemas/Object'}}}
    Assoc:
      description: The edge
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/Assoc'}}}
    AnyAssoc:
      description: The edge
      headers: *stamps
      content: {application/json: {schema: {$ref: '#/components/schemas/AnyAssoc'}}}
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
    GraphQl:
      description: A result. A field that could not be read is in its errors.
      headers:
        Tao-Stale-Ms: {$ref: '#/components/headers/Tao-Stale-Ms'}
      content:
        application/json: {schema: {$ref: '#/components/schemas/GraphQlResult'}}
        application/graphql-response+json: {schema: {$ref: '#/components/schemas/GraphQlResult'}}
    GraphQlProblem:
      description: Why the query did not run. A request that is not admitted gets a problem document.
      content:
        application/json: {schema: {$ref: '#/components/schemas/GraphQlResult'}}
        application/graphql-response+json: {schema: {$ref: '#/components/schemas/GraphQlResult'}}
        application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}
    Forbidden:
      description: The token may only read, or a web page made the request
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    Problem:
      description: An RFC 9457 problem document
      headers:
        Retry-After: {description: 'With 429 and 503, the seconds to wait.', schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    Id: {type: string, pattern: '^[0-9]{1,19}$'}
    GivenId: {oneOf: [{$ref: '#/components/schemas/Id'}, {type: integer, format: int64, minimum: 0}]}
    GivenVersion: {oneOf: [{$ref: '#/components/schemas/Id'}, {type: integer, format: int64, minimum: 0}]}
    StepId:
      description: An id, or "$N" for the object that the earlier step N created.
      oneOf: [{$ref: '#/components/schemas/GivenId'}, {type: string, pattern: '^\$(0|[1-9][0-9]{0,8})$'}]
    GivenTime: {description: 'Milliseconds since 1970, or ISO 8601 text.', oneOf: [{type: integer, format: int64}, {type: string}]}
    ObjectTypeName: {type: string}
    AssocTypeName: {type: string}
    ListTypeName: {type: string, description: An association type or one of the schema's lists.}
    FieldName: {type: string}
    ListName: {type: string, description: 'An id and a type, such as 7/follows.'}
    Exclusions: {type: array, maxItems: 16, items: {$ref: '#/components/schemas/ListName'}}
    Fields:
      type: object
      description: >-
        Values by the names in the schema. Bytes are base64 and ids are strings. A time is milliseconds since 1970, and in a
        request may be ISO 8601 text.
      additionalProperties: {type: [string, number, boolean, 'null']}
    NewFields: {$ref: '#/components/schemas/Fields'}
    ChangedFields: {$ref: '#/components/schemas/Fields'}
    Amounts: {type: object, description: 'Amounts to add to other fields, of type int or float.', additionalProperties: {type: number}}
    Sums: {type: object, description: 'By field, where the schema declares any.', additionalProperties: {type: integer, format: int64}}
    AnyObject: {$ref: '#/components/schemas/Object'}
    AnyAssoc: {$ref: '#/components/schemas/Assoc'}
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
        cursor: {type: string, description: In a scan with cursors.}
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
        cursor: {type: string, description: With cursors.}
    Objects:
      type: object
      additionalProperties: false
      required: [objects, next]
      properties:
        objects: {type: array, items: {$ref: '#/components/schemas/Object'}}
        next: {$ref: '#/components/schemas/Cursor'}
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
        sums: {$ref: '#/components/schemas/Sums'}
    Exists:
      type: object
      additionalProperties: false
      required: [exists]
      properties:
        exists: {type: boolean}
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
      required: [changes, next, caught_up]
      properties:
        changes: {type: array, items: {oneOf: [{$ref: '#/components/schemas/ObjectChange'}, {$ref: '#/components/schemas/AssocChange'}]}}
        next: {type: string}
        caught_up: {type: boolean, description: Whether the reader now has every change from before the request.}
    ObjectChange:
      type: object
      description: A delete has no fields.
      additionalProperties: false
      required: [op, id, type, version, shard, stamp]
      properties:
        op: {type: string, enum: [obj_put, obj_delete]}
        id: {$ref: '#/components/schemas/Id'}
        type: {type: string}
        version: {$ref: '#/components/schemas/Id'}
        fields: {$ref: '#/components/schemas/Fields'}
        shard: {type: integer}
        stamp: {$ref: '#/components/schemas/Id'}
    AssocChange:
      type: object
      description: A delete has no time and no fields.
      additionalProperties: false
      required: [op, id1, atype, id2, version, shard, stamp]
      properties:
        op: {type: string, enum: [assoc_add, assoc_delete]}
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
        results: {type: array, items: {$ref: '#/components/schemas/StepResult'}}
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
        body:
          description: What the operation's own route would answer.
          anyOf:
            - $ref: '#/components/schemas/AnyObject'
            - $ref: '#/components/schemas/AnyAssoc'
            - $ref: '#/components/schemas/AnyObjects'
            - $ref: '#/components/schemas/AnyPage'
            - $ref: '#/components/schemas/Count'
            - $ref: '#/components/schemas/Ids'
            - $ref: '#/components/schemas/Deleted'
            - $ref: '#/components/schemas/Job'
            - $ref: '#/components/schemas/Changes'
            - $ref: '#/components/schemas/Problem'
        stamp: {type: [string, 'null']}
        stale_ms: {type: integer, format: int64}
    StepResult:
      type: object
      additionalProperties: false
      required: [status, body, stamp]
      properties:
        status: {type: integer}
        body: {oneOf: [{$ref: '#/components/schemas/AnyObject'}, {$ref: '#/components/schemas/AnyAssoc'}, {$ref: '#/components/schemas/Deleted'}, {$ref: '#/components/schemas/Exists'}]}
        stamp: {type: [string, 'null']}
    AnyObjects:
      type: object
      additionalProperties: false
      required: [objects, next]
      properties:
        objects: {type: array, items: {$ref: '#/components/schemas/AnyObject'}}
        next: {$ref: '#/components/schemas/Cursor'}
    AnyPage:
      type: object
      additionalProperties: false
      required: [assocs, next]
      properties:
        assocs: {type: array, items: {$ref: '#/components/schemas/AnyAssoc'}}
        next: {$ref: '#/components/schemas/Cursor'}
    GraphQlRequest:
      type: object
      additionalProperties: false
      required: [query]
      properties:
        query: {type: string}
        operationName: {type: [string, 'null']}
        variables: {type: [object, 'null'], additionalProperties: true}
        extensions: {type: [object, 'null'], additionalProperties: true}
    GraphQlResult:
      type: object
      additionalProperties: false
      properties:
        data: {type: [object, 'null'], additionalProperties: true, description: Left out if the query was refused before it ran.}
        errors:
          type: array
          items:
            type: object
            required: [message, extensions]
            properties:
              message: {type: string}
              locations: {type: array, items: {type: object, properties: {line: {type: integer}, column: {type: integer}}}}
              path: {type: array, items: {type: [string, integer]}}
              extensions: {type: object, required: [code], properties: {code: {type: string}}}
        extensions: {type: object, properties: {stale_ms: {type: integer, format: int64}}}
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
      required: [shards, nodes, databases, moves, jobs, problems, shard_reads, shard_stale_ms, hot_keys]
      properties:
        shards: {type: integer}
        nodes: {type: array, items: {type: object, required: [id, role, address], description: 'Its counters too, if it answered.'}}
        databases: {type: array, items: {type: object, required: [name, shards, reachable, holds]}}
        moves: {type: array, items: {type: object, required: [shard, from, to, stage, rows]}}
        jobs:
          type: array
          description: The unfinished jobs of each database. One whose jobs could not be read has a failure, and no count.
          items:
            type: object
            required: [database]
            properties:
              database: {type: string}
              failure: {type: string}
              count: {type: integer, format: int64}
              listed:
                type: array
                description: Up to 10 of them.
                items:
                  type: object
                  required: [kind, description, rows, idle_ms]
                  properties:
                    kind: {type: string}
                    description: {type: string}
                    phase: {type: string, description: Absent until it has stored a step.}
                    shards_done: {type: integer, description: 'In this phase, if it goes through the shards.'}
                    rows: {type: integer, format: int64, description: Written or deleted so far.}
                    idle_ms: {type: integer, format: int64, description: Since it last advanced.}
                    waits_for: {type: string, description: 'What has held it up for over 5 s, if that is known.'}
        mirror:
          type: object
          description: Only if some type has a table. A type has no lag_ms until it is first copied, and a copy while it is being copied.
          required: [running, lag_ms, types]
          properties:
            running: {type: boolean}
            lag_ms: {type: integer, format: int64}
            types: {type: array, items: {type: object, required: [type, table]}}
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
            condition_failed, not_unique, key_reused, mirrored, cursor_expired, too_large, overloaded, internal, unsupported, too_stale,
            unavailable, outcome_unknown]
    Erase:
      type: object
      additionalProperties: false
      properties:
        shared_edges:
          type: string
          enum: [keep, delete]
          description: What becomes of the edges that have the id at an end of any. Needed where another type has the id.
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ObjAdd:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: '#/components/schemas/NewFields'}
        near: {$ref: '#/components/schemas/GivenId'}
    ObjWrite:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: '#/components/schemas/NewFields'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ObjUpdate:
      type: object
      additionalProperties: false
      properties:
        fields: {$ref: '#/components/schemas/ChangedFields'}
        add: {$ref: '#/components/schemas/Amounts'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    AssocAdd:
      type: object
      additionalProperties: false
      properties:
        time: {type: integer, format: int64, description: Without it a new edge gets the present and an old one keeps its own.}
        fields: {$ref: '#/components/schemas/NewFields'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    AssocUpdate:
      type: object
      additionalProperties: false
      properties:
        time: {type: integer, format: int64}
        fields: {$ref: '#/components/schemas/ChangedFields'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ChangeType:
      type: object
      additionalProperties: false
      required: [to]
      properties:
        to: {$ref: '#/components/schemas/AssocTypeName'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    Operations:
      type: object
      additionalProperties: false
      required: [ops]
      properties:
        ops: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/Operation'}}
    Steps:
      type: object
      additionalProperties: false
      required: [ops]
      properties:
        ops: {type: array, maxItems: 100, items: {$ref: '#/components/schemas/Step'}}
    Operation:
      oneOf:
        - $ref: '#/components/schemas/ObjAddOperation'
        - $ref: '#/components/schemas/ObjPutOperation'
        - $ref: '#/components/schemas/ObjUpdateOperation'
        - $ref: '#/components/schemas/ObjDeleteOperation'
        - $ref: '#/components/schemas/AssocAddOperation'
        - $ref: '#/components/schemas/AssocUpdateOperation'
        - $ref: '#/components/schemas/AssocDeleteOperation'
        - $ref: '#/components/schemas/AssocChangeTypeOperation'
        - $ref: '#/components/schemas/EraseOperation'
        - $ref: '#/components/schemas/ObjGetOperation'
        - $ref: '#/components/schemas/ObjFindOperation'
        - $ref: '#/components/schemas/ObjScanOperation'
        - $ref: '#/components/schemas/AssocGetOperation'
        - $ref: '#/components/schemas/AssocCountOperation'
        - $ref: '#/components/schemas/AssocRangeOperation'
        - $ref: '#/components/schemas/FeedOperation'
        - $ref: '#/components/schemas/IntersectOperation'
        - $ref: '#/components/schemas/JobOperation'
        - $ref: '#/components/schemas/ChangesOperation'
    # OperationSchemas adds a step for each write: its operation, with a StepId for each GivenId.
    Step:
      oneOf:
        - $ref: '#/components/schemas/RequireObjectStep'
        - $ref: '#/components/schemas/RequireAssocStep'
    RequireObjectStep:
      type: object
      additionalProperties: false
      required: [op, type, id]
      properties:
        op: {type: string, enum: [require_object]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        id: {$ref: '#/components/schemas/StepId'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    RequireAssocStep:
      type: object
      additionalProperties: false
      required: [op, id1, atype, id2]
      properties:
        op: {type: string, enum: [require_assoc]}
        id1: {$ref: '#/components/schemas/StepId'}
        atype: {$ref: '#/components/schemas/AssocTypeName'}
        id2: {$ref: '#/components/schemas/StepId'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ObjAddOperation:
      type: object
      additionalProperties: false
      required: [op, type]
      properties:
        op: {type: string, enum: [obj_add]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        fields: {$ref: '#/components/schemas/NewFields'}
        near: {$ref: '#/components/schemas/GivenId'}
    ObjPutOperation:
      type: object
      additionalProperties: false
      required: [op, type, id]
      properties:
        op: {type: string, enum: [obj_put]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        id: {$ref: '#/components/schemas/GivenId'}
        fields: {$ref: '#/components/schemas/NewFields'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ObjUpdateOperation:
      type: object
      additionalProperties: false
      required: [op, type, id]
      properties:
        op: {type: string, enum: [obj_update]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        id: {$ref: '#/components/schemas/GivenId'}
        fields: {$ref: '#/components/schemas/ChangedFields'}
        add: {$ref: '#/components/schemas/Amounts'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ObjDeleteOperation:
      type: object
      additionalProperties: false
      required: [op, type, id]
      properties:
        op: {type: string, enum: [obj_delete]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        id: {$ref: '#/components/schemas/GivenId'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    AssocAddOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype, id2]
      properties:
        op: {type: string, enum: [assoc_add]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/AssocTypeName'}
        id2: {$ref: '#/components/schemas/GivenId'}
        time: {type: integer, format: int64}
        fields: {$ref: '#/components/schemas/NewFields'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    AssocUpdateOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype, id2]
      properties:
        op: {type: string, enum: [assoc_update]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/AssocTypeName'}
        id2: {$ref: '#/components/schemas/GivenId'}
        time: {type: integer, format: int64}
        fields: {$ref: '#/components/schemas/ChangedFields'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    AssocDeleteOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype, id2]
      properties:
        op: {type: string, enum: [assoc_delete]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/AssocTypeName'}
        id2: {$ref: '#/components/schemas/GivenId'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    AssocChangeTypeOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype, id2, to]
      properties:
        op: {type: string, enum: [assoc_change_type]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/AssocTypeName'}
        id2: {$ref: '#/components/schemas/GivenId'}
        to: {$ref: '#/components/schemas/AssocTypeName'}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    EraseOperation:
      type: object
      additionalProperties: false
      required: [op, type, id]
      properties:
        op: {type: string, enum: [erase]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        id: {$ref: '#/components/schemas/GivenId'}
        shared_edges: {type: string, enum: [keep, delete]}
        if_version: {$ref: '#/components/schemas/GivenVersion'}
        if_exists: {type: boolean}
    ObjGetOperation:
      type: object
      additionalProperties: false
      required: [op, id]
      properties:
        op: {type: string, enum: [obj_get]}
        id: {$ref: '#/components/schemas/GivenId'}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        fields: {type: array, items: {$ref: '#/components/schemas/FieldName'}}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    ObjFindOperation:
      type: object
      additionalProperties: false
      required: [op, type, field, value]
      properties:
        op: {type: string, enum: [obj_find]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        field: {type: string}
        value: {type: [string, integer]}
        fields: {type: array, items: {$ref: '#/components/schemas/FieldName'}}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    ObjScanOperation:
      type: object
      additionalProperties: false
      required: [op, type]
      properties:
        op: {type: string, enum: [obj_scan]}
        type: {$ref: '#/components/schemas/ObjectTypeName'}
        limit: {type: integer, minimum: 1}
        after: {type: string}
        fields: {type: array, items: {$ref: '#/components/schemas/FieldName'}}
        cursors: {type: boolean}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    AssocGetOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype, id2]
      properties:
        op: {type: string, enum: [assoc_get]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/ListTypeName'}
        id2: {description: "One id gives an edge, and takes no range but high and low. An array gives a page.", oneOf: [{$ref: '#/components/schemas/GivenId'}, {type: array, maxItems: 6000, items: {$ref: '#/components/schemas/GivenId'}}]}
        limit: {type: integer, minimum: 1}
        pos: {type: integer, minimum: 0}
        after: {type: string}
        order: {type: string, enum: [desc, asc]}
        high: {type: integer, format: int64}
        low: {type: integer, format: int64}
        except: {$ref: '#/components/schemas/Exclusions'}
        expand: {type: boolean}
        fields: {type: array, items: {$ref: '#/components/schemas/FieldName'}}
        cursors: {type: boolean}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    AssocCountOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype]
      properties:
        op: {type: string, enum: [assoc_count]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/ListTypeName'}
        high: {type: integer, format: int64}
        low: {type: integer, format: int64}
        limit: {type: integer, minimum: 1}
        sums: {type: boolean}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    AssocRangeOperation:
      type: object
      additionalProperties: false
      required: [op, id1, atype]
      properties:
        op: {type: string, enum: [assoc_range, assoc_time_range]}
        id1: {$ref: '#/components/schemas/GivenId'}
        atype: {$ref: '#/components/schemas/ListTypeName'}
        limit: {type: integer, minimum: 1}
        pos: {type: integer, minimum: 0}
        after: {type: string}
        order: {type: string, enum: [desc, asc]}
        high: {type: integer, format: int64}
        low: {type: integer, format: int64}
        except: {$ref: '#/components/schemas/Exclusions'}
        expand: {type: boolean}
        fields: {type: array, items: {$ref: '#/components/schemas/FieldName'}}
        cursors: {type: boolean}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    FeedOperation:
      type: object
      additionalProperties: false
      required: [op, id, via, atype]
      properties:
        op: {type: string, enum: [feed]}
        id: {$ref: '#/components/schemas/GivenId'}
        via: {$ref: '#/components/schemas/ListTypeName'}
        atype: {oneOf: [{$ref: '#/components/schemas/ListTypeName'}, {type: array, minItems: 1, maxItems: 8, items: {$ref: '#/components/schemas/ListTypeName'}}]}
        limit: {type: integer, minimum: 1}
        after: {type: string}
        high: {type: integer, format: int64}
        low: {type: integer, format: int64}
        self: {type: boolean}
        except: {$ref: '#/components/schemas/Exclusions'}
        except_via: {$ref: '#/components/schemas/Exclusions'}
        expand: {type: boolean}
        fields: {type: array, items: {$ref: '#/components/schemas/FieldName'}}
        cursors: {type: boolean}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    IntersectOperation:
      type: object
      additionalProperties: false
      required: [op, list]
      properties:
        op: {type: string, enum: [intersect]}
        list: {type: array, minItems: 2, maxItems: 2, items: {$ref: '#/components/schemas/ListName'}}
        limit: {type: integer, minimum: 1}
        after: {type: string}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    JobOperation:
      type: object
      additionalProperties: false
      required: [op, job]
      properties:
        op: {type: string, enum: [job]}
        job: {type: string}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
    ChangesOperation:
      type: object
      additionalProperties: false
      required: [op]
      properties:
        op: {type: string, enum: [changes]}
        after: {type: string}
        limit: {type: integer, minimum: 1}
        wait: {type: integer, minimum: 0}
        type: {type: array, minItems: 1, items: {type: string}}
        consistency: {type: string, enum: [cached, latest]}
        max_staleness: {type: integer, minimum: 0}
