#!/usr/bin/env bash
# Claude's memory tool with no SDK: each call of the tool is one request to Wellkept.
#
#   export ANTHROPIC_API_KEY=… WELLKEPT_URL=http://127.0.0.1:7471 WELLKEPT_TOKEN=…
#   examples/memory_tool.sh "Remember that staging is called birch"
set -euo pipefail

post() {
    curl --silent --show-error --fail-with-body --header 'Content-Type: application/json' --data-binary @- "$@"
}

request=$(jq --null-input --arg prompt "$1" '{
    model: "claude-sonnet-5-6",
    max_tokens: 1024,
    tools: [{type: "memory_20250818", name: "memory"}],
    messages: [{role: "user", content: $prompt}]
}')

while true; do
    reply=$(post "${ANTHROPIC_BASE_URL:-https://api.anthropic.com}/v1/messages" <<<"$request" \
        --header "x-api-key: $ANTHROPIC_API_KEY" --header 'anthropic-version: 2023-06-01')
    [[ $(jq --raw-output .stop_reason <<<"$reply") == tool_use ]] || break

    # Wellkept takes the call's `input` as it is, and answers with `content` and `is_error`.
    results=$(jq --compact-output '.content[] | select(.type == "tool_use")' <<<"$reply" |
        while read -r call; do
            jq .input <<<"$call" |
                post "$WELLKEPT_URL/v1/tool" --header "Authorization: Bearer $WELLKEPT_TOKEN" |
                jq --arg id "$(jq --raw-output .id <<<"$call")" '{type: "tool_result", tool_use_id: $id} + .' ||
                exit
        done)
    request=$(jq --slurp '.[0].messages += [
        {role: "assistant", content: .[1].content},
        {role: "user", content: .[2:]}
    ] | .[0]' <<<"$request $reply $results")
done

jq --raw-output '.content[] | select(.type == "text") | .text' <<<"$reply"
