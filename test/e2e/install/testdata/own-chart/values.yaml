explicit: true
