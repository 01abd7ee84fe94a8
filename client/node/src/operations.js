// Written by `make generate`: edit operations.py instead.

export const OPERATIONS = {
  cut: {
    request: "segment",
    inputs: ["text"],
    defaults: {"offset_unit": "utf16"},
    column: "words",
    isStreamed: false,
  },
  segment: {
    request: "segment",
    inputs: ["text"],
    defaults: {"offset_unit": "utf16"},
    column: null,
    isStreamed: true,
  },
  analyze: {
    request: "analyze",
    inputs: ["text"],
    defaults: {"offset_unit": "utf16"},
    column: null,
    isStreamed: true,
  },
  tokens: {
    request: "tokens",
    inputs: ["text"],
    defaults: {},
    column: null,
    isStreamed: false,
  },
  expand: {
    request: "expand",
    inputs: ["query"],
    defaults: {},
    column: null,
    isStreamed: false,
  },
  plan: {
    request: "plan",
    inputs: ["query"],
    defaults: {},
    column: null,
    isStreamed: false,
  },
  mapping: {
    request: "mapping",
    inputs: ["dialect"],
    defaults: {},
    column: null,
    isStreamed: false,
  },
  rank: {
    request: "rank",
    inputs: ["query", "texts"],
    defaults: {},
    column: null,
    isStreamed: false,
  },
  highlight: {
    request: "highlight",
    inputs: ["text", "query"],
    defaults: {"offset_unit": "utf16"},
    column: null,
    isStreamed: false,
  },
  keywords: {
    request: "keywords",
    inputs: ["text"],
    defaults: {},
    column: null,
    isStreamed: false,
  },
};
