-   prompts:
    -   step: "Write a review: short"
        recording:
            tools:
            -   web_navigate:
                    url: {{CATALOGUE_URL}}/reviews/new
            -   web_type:
                    text: |
                        Slow start.
                          # Not a comment.

                        Fine ending.
            -   web_click: { text: 7:30 PM, exact: ON, shelf: 007 }
            -   web_type: {text: 'It''s "fine"',   submit: true}
