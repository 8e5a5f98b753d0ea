description: Say here what the tool does, and when the model should call it.
x-stipule:
  kind: tool
  risk: $risk  # low | medium | high | critical
type: object
properties:
  schemaVersion: {type: string, const: $id}
  argument:
    description: Replace this field with your own, and say where each value comes from.
    type: string
required: [schemaVersion, argument]
additionalProperties: false
examples:
  - {schemaVersion: $id, argument: An example of a good value}
