objects:
  user:
    fields:
      name: string
      karma: {type: int, default: 0}
  post:
    fields: {text: string}
associations:
  friend:  {from: user, to: user, inverse: friend}
  follows: {from: user, to: user, inverse: followed_by}
  blocks:  {from: user, to: user}
  posted:  {from: user, to: post}
