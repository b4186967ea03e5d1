name: trail-migrate
description: Check Trailblaze files in a pull request, with annotations and a job summary

inputs:
  command:
    description: >-
      convert fails while legacy files remain, and writes nothing; check is the lint;
      verify compares with the commit that --against names in args
    default: convert
  paths:
    description: Files or directories, one per line
    default: .
  args:
    description: More options, separated by white space
    default: ""

outputs:
  report:
    description: The path of the Markdown report, for a pull-request comment
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install trail-migrate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container job this Python is not where it was built, and must be told its library.
        # setup-python would say it too, but for the rest of the caller's job.
        export LD_LIBRARY_PATH="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$RUNNER_TEMP/trail-migrate"
        if [ "$RUNNER_OS" = Windows ]; then programs=Scripts; else programs=bin; fi
        "$RUNNER_TEMP/trail-migrate/$programs/python" -m pip install --quiet "$GITHUB_ACTION_PATH"

    - id: run
      name: Run trail-migrate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        export LD_LIBRARY_PATH="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$RUNNER_OS" = Windows ]; then programs=Scripts; else programs=bin; fi
        command=("$RUNNER_TEMP/trail-migrate/$programs/trail-migrate" "$INPUT_COMMAND")
        case "$INPUT_COMMAND" in
          convert) command+=(--check) ;;
          check | verify) ;;
          *) echo "::error::The input command must be convert, check or verify."; exit 3 ;;
        esac
        set -o noglob
        for word in $INPUT_ARGS; do command+=("$word"); done
        paths=()
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$INPUT_PATHS"

        report=$(mktemp "$RUNNER_TEMP/trail-migrate-report.XXXXXX")
        status=0
        "${command[@]}" --format github -- "${paths[@]}" || status=$?
        # Misuse leaves nothing to report, and a failed check must still reach the summary.
        if [ "$status" -ne 3 ]; then
          "${command[@]}" --format markdown -- "${paths[@]}" > "$report" || true
          cat "$report" >> "$GITHUB_STEP_SUMMARY"
          echo "report=$report" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
