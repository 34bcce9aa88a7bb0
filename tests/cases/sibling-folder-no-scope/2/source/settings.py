TITLE = "blog"
