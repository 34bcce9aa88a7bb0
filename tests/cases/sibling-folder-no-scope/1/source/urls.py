URLS = ["pay"]
