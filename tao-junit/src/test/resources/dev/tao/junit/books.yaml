objects:
  book:
    fields: {title: string}
