description: Find help-centre files that contain a word or phrase. Call it before answering a question about policy.
x-stipule:
  kind: tool
  risk: low
  returns: file_matches_v1
  counterexamples:
    - {directory: policies}
    - {directory: policies, keyword: ""}
    - {directory: policies, keyword: refund, file_extension: "*.md"}
type: object
properties:
  directory:
    description: The folder to search, relative to the help centre. Use "." for all of it.
    type: string
    minLength: 1
    maxLength: 200
  keyword:
    description: The word or phrase to look for. It is plain text, not a pattern.
    type: string
    minLength: 1
    maxLength: 100
  file_extension:
    description: Search only files with this ending, such as ".md". Leave it out to search every file.
    type: string
    pattern: ^\.?[A-Za-z0-9]{1,10}$
required: [directory, keyword]
additionalProperties: false
examples:
  - {directory: policies, keyword: refund, file_extension: .md}
  - {directory: ., keyword: bảo hành}
