"""Small tools that know nothing of dice: names, files, figures and tables of text."""
