class Post:
    body = ""
