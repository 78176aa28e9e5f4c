// Single characters, to learn whether any font has each.

#set document(date: datetime(year: 2000, month: 1, day: 1))
#set text(font: "Gentium Book Plus")

#json(bytes(sys.inputs.signs)).join(" ")
