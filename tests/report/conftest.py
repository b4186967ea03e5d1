import pytest
from legacy_tree import commit

# One trail with something for each mark, and one that merges without a word.
LIBRARY = {
    "renew/android.trail.yaml": """
        - tools:
            - launchApp: {appId: org.example.library}
        - prompts:
            - step: Open the loans
              recording:
                tools:
                  - tapOnPoint: {x: 1, y: 1}
            - step: Renew the book
              recording:
                tools:
                  - tapOnPoint: {x: 2, y: 1}
                  - maestro: {commands: [back]}
        """,
    "renew/ios.trail.yaml": """
        - tools:
            - launchApp: {appId: org.example.Library}
        - prompts:
            # The tab bar is hidden on small screens.
            - step: Open the loans.
              recording:
                tools:
                  - tapOnPoint: {x: 3, y: 1}
            - step: Allow Face ID
              recording:
                tools:
                  - tapOnPoint: {x: 4, y: 1}
            - step: Renew the book
              recording:
                tools:
                  - tapOnPoint: {x: 5, y: 1}
        """,
    "renew/blaze.yaml": """
        - prompts:
            - step: Open the loans
            - step: Renew the book
            - verify: A receipt is mailed
        """,
    "search/web.trail.yaml": """
        - prompts:
            - step: Search for Dune
              recording:
                tools:
                  - web_navigate: {url: /search/dune}
        """,
}


@pytest.fixture
def library(tree):
    root = tree(LIBRARY)
    commit(root)
    return root
