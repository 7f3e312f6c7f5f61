def mobile_suspects(request, suite):
    return []
