# For three public data sets: SNAP's ego-Facebook and CollegeMsg, and MovieLens. See docs/import.md.
objects:
  user:
    fields: {name: string}
  movie:
    fields: {title: string, genres: string}
associations:
  friend: {from: user, to: user, inverse: friend}
  messaged: {from: user, to: user, inverse: messaged_by}
  rated:
    from: user
    to: movie
    inverse: rated_by
    fields: {rating: float}
  tagged:
    from: user
    to: movie
    inverse: tagged_by
    fields: {tag: string}
lists:
  most_rated: {of: movie, by: rated_by}
