// Draws pages that are already planned. They come in spans, each of which begins with a new paragraph.

#import "styles.typ": *
#show: book-type

#let block-height = design.lines * leading + 1pt // to spare, against rounding
#let top-margin = (design.height * 1pt - design.lines * leading) / 2
#let bleed = design.bleed * 1pt
#let small = calc.min(0.85 * size, 10pt)

#set document(title: data.title, author: data.author)
#set page(
  width: design.width * 1pt,
  height: design.height * 1pt,
  margin: (
    inside: data.gutter * 1pt,
    outside: (design.width - design.measure - data.gutter) * 1pt,
    top: top-margin,
    bottom: top-margin - 1pt,
  ),
  bleed: (inside: 0pt, outside: bleed, y: bleed), // printers want none at the spine
  binding: if data.begins_right_hand { left } else { right },
  fill: none,
)

#let at(box, body) = place(top + left, dx: box.at(0) * 1pt, dy: box.at(1) * 1pt, block(
  width: box.at(2) * 1pt, height: box.at(3) * 1pt, breakable: false, body,
))

// One pixel, whose colour is the picture's number, stands in until the pages are bound.
#let pixel(picture) = image(
  bytes(picture.number),
  format: (encoding: "rgb8", width: 1, height: 1),
  width: picture.image.at(2) * 1pt,
  height: picture.image.at(3) * 1pt,
  fit: "stretch",
  alt: picture.alt,
)

#let plate(picture) = {
  if data.with_pictures {
    at(picture.frame, block(width: 100%, height: 100%, clip: true, at(picture.image, pixel(picture))))
  }
  if picture.notice != none {
    at(picture.notice_box, align(center + bottom, block(
      fill: draft-red, inset: (x: 6pt), spaced(15pt, text(size: 9pt, fill: white, dir: ltr, picture.notice)),
    )))
  }
  if picture.caption != none {
    let ground = if picture.bleeds { white }
    at(picture.caption_box, align(center, block(fill: ground, outset: (x: 8pt, y: 3pt), styled(picture.caption))))
  }
}

// Cut short between words, or else letters, until it fits between the folios.
#let running-head(title) = context {
  let shown(words) = text(tracking: if design.direction == "ltr" { 0.04em } else { 0pt }, smallcaps(words))
  let (kept, ending) = (title, "")
  while measure(shown(kept + ending)).width > block-width - 5 * small {
    (kept, ending) = (kept.replace(regex("\\p{P}*\\s+\\S{1,15}$|.$"), ""), "…")
  }
  shown(kept + ending)
}

#let furniture(page) = pdf.artifact({
  set text(size: small, top-edge: 9pt, bottom-edge: -3pt)
  if page.head != none {
    place(top + center, dy: -25pt, running-head(page.head))
    place(top + if page.is_right_hand { right } else { left }, dy: -25pt, page.folio)
  } else if page.folio != none {
    place(bottom + center, dy: 25pt, page.folio)
  }
})

// Leaves just the planned lines for the text. The first float is as tall as the text block, so each page takes
// one pair from the queue; its negative clearance then gives back all but the room above the text.
#let window(page) = {
  let above = page.top * leading
  place(top, float: true, clearance: above - block-height, block(width: 100%, height: block-height, {
    furniture(page)
    page.figures.map(plate).join()
    if page.notes.len() > 0 {
      place(bottom, block(width: 100%, {
        line(length: 4em, stroke: 0.4pt)
        v(0.3 * leading)
        page.notes.map(styled).join()
      }))
    }
  }))
  let below = calc.max(block-height - above - page.lines * leading - 0.5pt, 0.5pt)
  place(bottom, float: true, clearance: 0pt, block(height: below))
}

#let flowing(item) = {
  let fixed(body) = block(width: 100%, height: item.lines * leading - 0.02pt, breakable: false, body)
  if item.kind == "text" { styled(item) }
  else if item.kind == "display" { fixed(styled(item)) }
  else if item.kind == "entry" { fixed(link("page:" + str(item.page), styled(item, folio: item.folio))) }
  else if item.kind == "figure" { fixed(plate(item)) }
  else { fixed(none) }
}

#for span in data.spans {
  page({
    span.map(window).join()
    for page in span { page.flow.map(flowing).join() }
  })
}
