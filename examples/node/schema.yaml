objects:
  user:
    fields:
      name:   {type: string, unique: ignore_case}
      digest: string   # of the password
  session:
    expires: until
    fields:
      user:  {type: id, ref: user, on_erase: erase}
      until: time
  story:
    fields:
      title:   {type: string, default: ''}
      url:     {type: string, unique: true}
      author:  {type: id, ref: user, on_erase: erase}
      created: time
  comment:
    fields:
      text:    {type: string, default: ''}
      story:   {type: id, ref: story, on_erase: erase}
      author:  {type: id, ref: user, on_erase: erase}
      created: time
# Every type has an inverse, so that an erasure finds all of an object's edges without scanning the other shards.
associations:
  voted: {from: user, to: story, inverse: voted_by, fields: {weight: int}, sum: [weight]}
  hid:   {from: user, to: story, inverse: hidden_by}
  mutes: {from: user, to: user, inverse: muted_by}
lists:
  hottest:   {of: story, by: voted_by.weight}
  submitted: {of: story, per: author, by: created}
  comments:  {of: comment, per: story, by: created}
