title: Amazon Bedrock Converse tools without `strict`
apis: [bedrock]
remarks:
  - What passes depends on the model, and no common subset is known. Lint for the model's own vendor too.
sources:
  sdk: {at: botocore==1.45.11, date: 2027-01-02}
shapes:
  empty-description: {support: refused, source: sdk}
tool-root:
  non-object: {support: refused, source: sdk}
names:
  tool: {pattern: "^[a-zA-Z0-9_-]{1,64}$", source: sdk}
