title: Custom tools of Anthropic Managed Agents
extends: anthropic-nonstrict
sources:
  agents: {at: "https://platform.claude.com/docs/en/managed-agents/self-hosted-sandboxes", date: 2026-09}
keywords:
  $ref: {support: refused, source: agents}
shapes:
  recursion: {support: refused, source: agents}
