<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ ident }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{{ title }}</title>
  <description>{{ html }}</description>
  <shuffle_answers>false</shuffle_answers>
  <quiz_type>{{ "practice_quiz" if bank.practice else "assignment" }}</quiz_type>
  <points_possible>{{ items | sum("points") | round(4) }}</points_possible>
  <show_correct_answers>{{ bank.practice | lower }}</show_correct_answers>
  <hide_results>{{ "" if bank.practice else "always" }}</hide_results>
</quiz>
