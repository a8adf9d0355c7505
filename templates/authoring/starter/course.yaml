# yaml-language-server: $schema=schemas/course.json
title: My course
# time_zone: America/New_York      # deadlines may then be written as local times
# roster: roster.csv               # the class, for every command
# defaults: {attempts: 3}          # policy for every bank that does not set its own
# groups:                          # how `grader gradebook` adds the banks up
#   homework: {weight: 100, banks: [rentals], drop_lowest: 0}
