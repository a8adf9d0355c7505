"""The quiz page that embeds in any site."""
