name: agentgit review
description: >-
  Shows a pull request's reasoning in one comment, and marks the lines where it makes a reason
  stale or repeats a dead end. It reads a fork's commits and records, and runs none of its code.
inputs:
  token:
    description: A token that may comment on pull requests.
    default: ${{ github.token }}
  comment:
    description: Whether to keep the digest as a comment. It is always in the job's summary.
    default: "true"
  sarif:
    description: A file to write the annotations to as SARIF, for code scanning.
    default: ""
  strict:
    description: Whether to fail if the change makes a reason stale or repeats a dead end.
    default: "false"
runs:
  using: composite
  steps:
    - name: Find Python
      id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install agentgit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps Python from importing modules out of the checkout.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/agentgit"
        "$RUNNER_TEMP/agentgit/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[trackers]"
        mkdir -p "$RUNNER_TEMP/agentgit/path"
        ln -sf "$RUNNER_TEMP/agentgit/bin/git-agent" "$RUNNER_TEMP/agentgit/path/"
        echo "$RUNNER_TEMP/agentgit/path" >> "$GITHUB_PATH"

    - name: Review the pull request
      shell: bash
      env:
        NUMBER: ${{ github.event.pull_request.number }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GITEA_TOKEN: ${{ inputs.token }}
        COMMENT: ${{ inputs.comment }}
        SARIF: ${{ inputs.sarif }}
        STRICT: ${{ inputs.strict }}
      run: |
        if [ -z "$NUMBER" ]; then
          echo "::error::This needs a pull request; run it on pull_request or pull_request_target"
          exit 1
        fi

        # The pull request's commits are fetched, and never checked out.
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --unshallow origin
        fi
        git fetch --quiet origin "$BASE" "refs/pull/$NUMBER/head"
        git config maintenance.auto false
        git agent fetch
        if [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ] && [ -n "$HEAD_REPOSITORY" ]; then
          git agent fetch "$GITHUB_SERVER_URL/$HEAD_REPOSITORY.git" ||
            echo "::notice::The fork's own records could not be fetched, and are left out"
          if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$COMMENT" = true ]; then
            echo "::notice::A fork's token cannot comment; use pull_request_target for that"
            COMMENT=false
          fi
        fi

        git agent check "$BASE..$HEAD" --format github | tee "$RUNNER_TEMP/agentgit-annotations"
        git agent digest "$BASE..$HEAD" >> "$GITHUB_STEP_SUMMARY"
        if [ -n "$SARIF" ]; then
          git agent check "$BASE..$HEAD" --format sarif > "$SARIF"
        fi
        if [ "$COMMENT" = true ]; then
          git agent digest "$BASE..$HEAD" --post --pr "$NUMBER"
        fi
        if [ "$STRICT" = true ] && grep -q '^::warning ' "$RUNNER_TEMP/agentgit-annotations"; then
          exit 1
        fi
