title: Groq without `strict`
apis: [openai-chat]
remarks:
  - The schema is followed as best effort, and output that misses it can come back as HTTP 400.
sources:
  guide: {at: "https://console.groq.com/docs/structured-outputs", date: 2027-01-02}
  sdk: {at: groq==1.7.0, date: 2027-01-02}
keywords:
  other-constraints: {support: accepted, source: guide}
formats:
  other: {support: accepted, source: guide}
limits:
  tools: {max: 128, source: sdk}
names:
  tool: {pattern: "^[A-Za-z0-9_-]{1,64}$", source: sdk}
