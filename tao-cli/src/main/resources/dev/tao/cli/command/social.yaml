# What `tao dev` gives a new store when it has no --schema.
objects:
  user:
    fields:
      name: string
      karma: {type: int, default: 0}
  post:
    fields: {author: id, text: string}
  comment:
    fields: {author: id, text: string}
associations:
  friend: {from: user, to: user, inverse: friend}
  follows: {from: user, to: user, inverse: followed_by}
  blocks: {from: user, to: user, inverse: blocked_by}
  authored: {from: user, to: post, inverse: authored_by}
  likes: {from: user, to: post, inverse: liked_by}
  has_comment: {from: post, to: comment}
