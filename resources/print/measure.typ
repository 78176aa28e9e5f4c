// The height of each text, and the line of each footnote's mark. A text has a page to itself.

#import "styles.typ": *
#show: book-type
#set page(width: block-width, height: auto, margin: 0pt)

#for item in data.texts {
  styled(item, on-mark: [#metadata(none)<mark>])
  block(height: 0pt)[#metadata(none)<end>]
  pagebreak()
}

#context {
  let places(label) = query(label).map(found => found.location().position())
  let heights = places(<end>).map(end => end.y / leading)
  let marks = places(<mark>).map(mark => (mark.page - 1, calc.floor(mark.y / leading + 0.01)))
  [#metadata((heights, marks))<extents>]
}
