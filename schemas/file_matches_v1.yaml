description: The help-centre lines that hold the word or phrase.
x-stipule:
  counterexamples:
    - {matches: []}
    - {matches: [{path: policies/refunds.md, line: 0, text: Refunds}], more: false}
type: object
properties:
  matches:
    description: In order of path and line. Empty when nothing matched.
    type: array
    maxItems: 20
    items:
      type: object
      properties:
        path:
          description: The file, relative to the help centre.
          type: string
        line:
          description: The line's number, from 1.
          type: integer
          minimum: 1
        text:
          description: The line, cut short if it is long.
          type: string
          maxLength: 200
      required: [path, line, text]
      additionalProperties: false
  more:
    description: True when further lines match. Search for something narrower to see them.
    type: boolean
required: [matches, more]
additionalProperties: false
examples:
  - matches: [{path: policies/refunds.md, line: 3, text: "A paid order can be refunded in full, once."}]
    more: false
