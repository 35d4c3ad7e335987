# The planning graph's node types and edges. A project adds to them in .agentgit/schema.yaml.

types:
  epic: {statuses: [draft, active, completed, archived], needs_owner: true}
  feature: {statuses: [draft, active, completed, superseded, archived], needs_owner: true}
  task: {statuses: [todo, in_progress, blocked, done, dropped]}
  decision: {statuses: [proposed, discussing, decided, superseded]}
  component: {statuses: [planned, active, deprecated]}
  api_surface: {statuses: [draft, stable, deprecated]}
  constraint: {statuses: [active, relaxed, removed]}
  metric: {statuses: [proposed, tracking, met, missed, retired]}
  risk: {statuses: [identified, mitigated, accepted, realized]}
  open_question: {statuses: [open, answered, deferred, moot]}
  persona: {}
  insight: {}
  note: {}

edges:
  - {from: [epic, feature], name: serves, to: persona, reverse: served_by}
  - {from: [epic, feature], name: measured_by, to: metric, reverse: measures}
  - {from: feature, name: child_of, to: epic, reverse: parent_of}
  - {from: feature, name: decomposes_to, to: task, reverse: child_of, aliases: [parent_of]}
  - from: task
    name: child_of
    to: task
    reverse: parent_of
    reverse_aliases: [decomposes_to]
    acyclic: true
  - {from: feature, name: depends_on, to: feature, reverse: depended_on_by, acyclic: true}
  - from: feature
    name: depends_on
    to: decision
    reverse: depended_on_by
    aliases: [has_decision]
    reverse_aliases: [decision_for]
  - {from: component, name: depends_on, to: component, reverse: depended_on_by, acyclic: true}
  - from: task
    name: blocked_by
    to: [task, decision, open_question]
    reverse: blocks
    aliases: [depends_on]
    acyclic: true
  - from: [feature, decision, component, api_surface]
    name: constrained_by
    to: constraint
    reverse: constrains
  - {from: [feature, task], name: has_risk, to: risk, reverse: risk_for}
  - {from: task, name: mitigates, to: risk, reverse: mitigated_by}
  - {from: [feature, task, decision], name: has_question, to: open_question, reverse: question_for}
  - {from: [feature, task], name: uses, to: component, reverse: used_by}
  - {from: [feature, component], name: exposes, to: api_surface, reverse: exposed_by}
  - {from: [feature, component], name: informed_by, to: insight, reverse: informs}
  - {from: decision, name: decision_for, to: [component, task], reverse: has_decision}
  - {from: decision, name: supersedes, to: decision, reverse: superseded_by, acyclic: true}
  - {from: decision, name: answers, to: open_question, reverse: answered_by}
  - {from: insight, name: relates_to, to: [component, feature, decision, insight], reverse: relates_to}
  - {from: note, name: relates_to, to: any, reverse: relates_to}
