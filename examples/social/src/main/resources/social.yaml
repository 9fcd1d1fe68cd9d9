objects:
  user:
    fields:
      name: string
      private: {type: bool, default: false}
  post:
    fields: {author: id, text: string}
  comment:
    fields: {author: id, text: string}
# Every type has an inverse, so that an erasure finds all of an object's edges without scanning the other shards.
associations:
  follows: {from: user, to: user, inverse: followed_by}
  requested: {from: user, to: user, inverse: requested_by}
  blocks: {from: user, to: user, inverse: blocked_by}
  posted: {from: user, to: post, inverse: posted_by}
  commented: {from: user, to: comment, inverse: commented_by}
  has_comment: {from: post, to: comment, inverse: comment_on}
  likes: {from: user, to: post, inverse: liked_by}
