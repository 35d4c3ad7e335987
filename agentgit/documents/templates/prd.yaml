# What a feature is for. To change it, save a copy as .agentgit/templates/prd.yaml.
title: PRD
for: [feature, epic]
sections:
  - heading: Overview
    except: [Problem, Out of scope, Earlier work]
  - heading: Problem
    part: Problem
  - heading: Part of
    follow: child_of
    show: [status, owner]
  - heading: Who it is for
    follow: [serves, child_of serves]
    otherwise: Nobody is named yet.
  - heading: How success is measured
    follow: measured_by
    show: [body, status]
    otherwise: No metric is set yet.
  - heading: Out of scope
    part: Out of scope
  - heading: Features
    follow: parent_of
    type: feature
    show: [status, owner, name]
  - heading: Constraints
    follow: [constrained_by, has_decision constrained_by]
    type: constraint
    status: [active, relaxed]
  - heading: Decisions
    follow: depends_on
    type: decision
    show: [body, status]
  - heading: Depends on
    follow: depends_on
    type: feature
    show: [status, owner]
  - heading: Earlier work
    part: Earlier work
  - heading: Risks
    follow: [has_risk, decomposes_to* has_risk]
    show: [body, status]
    under:
      - {label: Mitigated by, follow: mitigated_by}
  - heading: Open questions
    follow: [decomposes_to* has_question, has_decision has_question]
    type: open_question
    status: [open, deferred]
  - heading: Tasks
    follow: decomposes_to*
    type: task
    show: [status, owner, ticket]
