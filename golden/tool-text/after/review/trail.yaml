trail:
  - step: "Write a review: short"
    recording:
      web:
        - web_navigate:
            url: {{CATALOGUE_URL}}/reviews/new
        - library_type:
            text: |
              Slow start.
                # Not a comment.

              Fine ending.
        - library_click: { text: 7:30 PM, exact: ON, shelf: 007 }
        - library_type: {text: 'It''s "fine"',   submit: true}
