description: Say here what the model is to answer, and from what input.
type: object
properties:
  schemaVersion: {type: string, const: $id}
  answer:
    description: Replace this field with your own, and say what goes in each.
    type: string
required: [schemaVersion, answer]
additionalProperties: false
examples:
  - {schemaVersion: $id, answer: An example of a good answer}
