# Chests, farms, animals, stations, fights and travel.
