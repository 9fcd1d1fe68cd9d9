objects:
  user:
    fields:
      name: string
      karma: {type: int, default: 3}
      height: float
      admin: bool
      avatar: bytes
      mentor: id
      motto: {type: string, default: none}
  post:
    fields: {text: string}
associations:
  friend: {from: user, to: user, inverse: friend}
  follows:
    from: user
    to: user
    inverse: followed_by
    fields: {note: string, weight: int, score: float, muted: bool, badge: bytes, via: id}
  blocks: {from: user, to: user, limit: 10}
  authored: {from: user, to: post, inverse: authored_by}
  viewed: {from: user, to: user, inverse: viewed_by}
