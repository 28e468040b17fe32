"""AppTest renders nothing for an st.App script, so the page tests start here."""

from app import main

main()
