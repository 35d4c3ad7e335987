"""The GraphQL that is sent to Linear. Values always go as variables."""

_PAGE = "pageInfo { hasNextPage endCursor }"
_RELATIONS = f"nodes {{ id type issue {{ id }} }} {_PAGE}"
# 50 issues with 20 relations each stay well within the 10,000 points that one query may cost.
_ISSUE = f"""id identifier title description updatedAt archivedAt trashed labelIds
    team {{ id }} state {{ type }} assignee {{ displayName }} parent {{ id }} project {{ id }}
    inverseRelations(first: 20) {{ {_RELATIONS} }}"""
_PROJECT = """id name content updatedAt archivedAt trashed status { type } lead { displayName }"""

TEAM = """query Team(
    $key: String!, $label: String!, $byLabel: Boolean!, $project: String!, $byProject: Boolean!
) {
    teams(first: 1, filter: {key: {eq: $key}}) {
        nodes {
            id
            states(first: 100) { nodes { id type position } }
            projects(first: 2, filter: {name: {eqIgnoreCase: $project}}) @include(if: $byProject) {
                nodes { id }
            }
        }
    }
    projectStatuses(first: 100) { nodes { id type position } }
    issueLabels(first: 100, filter: {name: {eqIgnoreCase: $label}}) @include(if: $byLabel) {
        nodes { id team { id } }
    }
}"""
ISSUES = f"""query Issues($filter: IssueFilter, $after: String) {{
    issues(first: 50, after: $after, filter: $filter, includeArchived: true) {{
        nodes {{ {_ISSUE} }} {_PAGE}
    }}
}}"""
PROJECTS = f"""query Projects($filter: ProjectFilter, $after: String) {{
    projects(first: 50, after: $after, filter: $filter, includeArchived: true) {{
        nodes {{ {_PROJECT} }} {_PAGE}
    }}
}}"""
RELATIONS = f"""query Relations($id: String!, $after: String) {{
    issue(id: $id) {{ inverseRelations(first: 100, after: $after) {{ {_RELATIONS} }} }}
}}"""
USERS = f"""query Users($after: String) {{
    users(first: 250, after: $after) {{ nodes {{ id name displayName email }} {_PAGE} }}
}}"""

CREATE_ISSUE = f"""mutation CreateIssue($input: IssueCreateInput!) {{
    issueCreate(input: $input) {{ issue {{ {_ISSUE} }} }}
}}"""
UPDATE_ISSUE = f"""mutation UpdateIssue($id: String!, $input: IssueUpdateInput!) {{
    issueUpdate(id: $id, input: $input) {{ issue {{ {_ISSUE} }} }}
}}"""
CREATE_PROJECT = f"""mutation CreateProject($input: ProjectCreateInput!) {{
    projectCreate(input: $input) {{ project {{ {_PROJECT} }} }}
}}"""
UPDATE_PROJECT = f"""mutation UpdateProject($id: String!, $input: ProjectUpdateInput!) {{
    projectUpdate(id: $id, input: $input) {{ project {{ {_PROJECT} }} }}
}}"""
CREATE_RELATION = """mutation CreateRelation($input: IssueRelationCreateInput!) {
    issueRelationCreate(input: $input) { success }
}"""
DELETE_RELATION = """mutation DeleteRelation($id: String!) {
    issueRelationDelete(id: $id) { success }
}"""
CREATE_COMMENT = """mutation CreateComment($input: CommentCreateInput!) {
    commentCreate(input: $input) { success }
}"""
