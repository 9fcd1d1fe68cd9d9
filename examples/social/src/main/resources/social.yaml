objects:
  user:
    fields:
      name:    {type: string, unique: ignore_case}
      email:   {type: string, unique: ignore_case}
      private: {type: bool, default: false}
      karma:   {type: int, default: 0}
  session:
    expires: until
    fields:
      token: {type: string, unique: true}
      user:  {type: id, ref: user, on_erase: erase}
      until: time
  post:
    fields:
      author:     {type: id, ref: user, on_erase: erase}
      text:       string
      created:    time
      private:    {type: bool, default: false}   # as its author is, for life
      submission: {type: string, unique: true}
  comment:
    fields:
      author:     {type: id, ref: user, on_erase: erase}
      post:       {type: id, ref: post, on_erase: erase}
      text:       string
      created:    time
      submission: {type: string, unique: true}
# Every type has an inverse, so that an erasure finds all of an object's edges without scanning the other shards.
associations:
  follows:   {from: user, to: user, inverse: followed_by}
  requested: {from: user, to: user, inverse: requested_by}
  blocks:    {from: user, to: user, inverse: blocked_by}
  voted:     {from: user, to: post, inverse: voted_by, fields: {vote: int}, sum: [vote]}
lists:
  posts:    {of: post, per: author, by: created}
  comments: {of: comment, per: post, by: created}
  top:      {of: post, by: voted_by.vote, unless: private}
