"""The course. A new lesson is one function with its chapter's `lesson` decorator."""

from cpest.ui.lessons.content import comparing, estimating, networks, selecting, trusting

CHAPTERS = [estimating.CHAPTER, trusting.CHAPTER, selecting.CHAPTER, comparing.CHAPTER, networks.CHAPTER]
LESSONS = {address: entry for chapter in CHAPTERS for address, entry in chapter.entries.items()}
