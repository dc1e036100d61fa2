# Augmented zero-shot prompting (after Reif et al. 2022): the examples show rewriting, and none shows the wanted style.
# They are model-written. Copy this file to add styles.
styles:
  everyday: more like an everyday story
  shakespeare: more like a play by Shakespeare
  negative: more negative
  positive: more positive
  informal: more informal
  formal: more formal
request: "Here is a text: {{text}}. Give a rewrite of it that is {style}."
brackets: ["{", "}"]
examples:
  - [The bus was late again., more dramatic, "Once more the bus had failed us, and the minutes crawled by."]
  - [She opened the cellar door., more frightening, She forced the groaning cellar door and stared into the dark.]
  - [We had soup and then went to bed., more detailed, We had hot onion soup and then climbed the stairs to bed.]
  - [My neighbour's dog barks all night., funnier, My neighbour's dog gives a free concert every night.]
  - ["The meeting, which nobody had wanted, went on for three hours.", shorter, The meeting took three hours.]
passage_length: 1000
