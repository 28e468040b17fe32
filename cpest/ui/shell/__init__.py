"""What every page shares: its frame, settings, session, jobs, blocks, theme and handout."""
