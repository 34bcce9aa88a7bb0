ROUTES = ["post"]
