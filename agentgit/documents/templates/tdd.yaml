# How a feature is built. To change it, save a copy as .agentgit/templates/tdd.yaml.
title: Technical design
for: feature
sections:
  - heading: Overview
  - heading: Constraints
    follow:
      - constrained_by
      - has_decision constrained_by
      - uses constrained_by
      - exposes constrained_by
    type: constraint
    status: [active, relaxed]
  - heading: Decisions
    follow: [decomposes_to* has_decision, uses has_decision]
    type: decision
    show: [body, status, files]
    under:
      - {label: Replaces, follow: supersedes, status: superseded}
    otherwise: None is recorded yet.
  - heading: Components
    follow: decomposes_to* uses
    show: [body, status]
    under:
      - {label: Depends on, follow: depends_on}
  - heading: Interfaces
    follow: [exposes, uses exposes]
    show: [body, status]
  - heading: Tasks
    follow: decomposes_to*
    type: task
    show: [body, status, owner, name, ticket, files]
    under:
      - {label: Part of, follow: child_of, type: task}
      - {label: Blocked by, follow: blocked_by}
  - heading: Risks
    follow: decomposes_to* has_risk
    show: [body, status]
    under:
      - {label: Mitigated by, follow: mitigated_by}
  - heading: Open questions
    follow: [decomposes_to* has_question, has_decision has_question]
    type: open_question
    status: [open, deferred]
  - heading: Insights
    follow: [informed_by, uses informed_by]
  - heading: The code so far
    source: code
  - heading: Earlier work that may bear on it
    source: related
    kinds: [dead_end, finding, insight]
