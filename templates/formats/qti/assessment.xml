{% set types = {"number": "numerical_question", "choice": "multiple_choice_question",
  "multiple": "multiple_answers_question", "text": "short_answer_question", "open": "essay_question"} %}
{% macro html(text) %}<material><mattext texttype="text/html">{{ text }}</mattext></material>{% endmacro %}
{% macro field(label, entry) %}<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>{% endmacro %}
{% macro equals(value) %}<varequal respident="response1">{{ value }}</varequal>{% endmacro %}
{% macro right() %}<respcondition continue="No"><conditionvar>{{ caller() }}</conditionvar><setvar action="Set" varname="SCORE">100</setvar></respcondition>{% endmacro %}
{% macro show(feedback) %}<respcondition continue="Yes"><conditionvar>{{ caller() }}</conditionvar><displayfeedback feedbacktype="Response" linkrefid="{{ feedback }}"/></respcondition>{% endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ ident }}" title="{{ title }}">
<section ident="root_section">
{% for item in items %}
{% set id = ident ~ "_" ~ loop.index %}
{% set general = item.explanation ~ item.rubric %}
<item ident="{{ id }}" title="{{ item.name }}">
  <itemmetadata><qtimetadata>
    {{ field("question_type", types[item.kind]) }}
    {{ field("points_possible", item.points | round(4)) }}
    {% set answers %}{% for _ in item.options %}{{ id }}_{{ loop.index }}{{ "," if not loop.last }}{% endfor %}{% endset %}
    {{ field("original_answer_ids", answers) }}
  </qtimetadata></itemmetadata>
  <presentation>
    {{ html(item.html) }}
    {% if item.options %}
    <response_lid ident="response1" rcardinality="{{ 'Single' if item.kind == 'choice' else 'Multiple' }}"><render_choice>
      {% for option in item.options %}
      <response_label ident="{{ id }}_{{ loop.index }}">{{ html(option.html) }}</response_label>
      {% endfor %}
    </render_choice></response_lid>
    {% else %}
    <response_str ident="response1" rcardinality="Single"><render_fib{% if item.ranges %} fibtype="Decimal"{% endif %}><response_label ident="answer1"/></render_fib></response_str>
    {% endif %}
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    {% if general %}{% call show("general_fb") %}<other/>{% endcall %}{% endif %}
    {% for option in item.options %}
    {% set answer = id ~ "_" ~ loop.index %}
    {% if option.feedback %}{% call show(answer ~ "_fb") %}{{ equals(answer) }}{% endcall %}{% endif %}
    {% endfor %}
    {% if item.kind == "multiple" %}
    {% call right() %}<and>{% for option in item.options %}{% if option.credit > 0 %}{{ equals(id ~ "_" ~ loop.index) }}{% else %}<not>{{ equals(id ~ "_" ~ loop.index) }}</not>{% endif %}{% endfor %}</and>{% endcall +%}
    {% elif item.kind == "choice" %}
    {% for option in item.options %}
    {% set answer = id ~ "_" ~ loop.index %}
    {% if option.credit == 1 %}{% call right() %}{{ equals(answer) }}{% endcall %}{% endif %}
    {% endfor %}
    {% elif item.spellings %}
    {% call right() %}{% for spelling in item.spellings %}{{ equals(spelling) }}{% endfor %}{% endcall +%}
    {% elif item.kind == "open" %}
    <respcondition continue="No"><conditionvar><other/></conditionvar></respcondition>
    {% endif %}
    {% for low, high in item.ranges %}
    {% call right() %}<vargte respident="response1">{{ "{:f}".format(low) }}</vargte><varlte respident="response1">{{ "{:f}".format(high) }}</varlte>{% endcall +%}
    {% endfor %}
  </resprocessing>
  {% if general %}<itemfeedback ident="general_fb"><flow_mat>{{ html(general) }}</flow_mat></itemfeedback>{% endif +%}
  {% for option in item.options %}
  {% if option.feedback %}<itemfeedback ident="{{ id }}_{{ loop.index }}_fb"><flow_mat>{{ html(option.feedback) }}</flow_mat></itemfeedback>{% endif +%}
  {% endfor %}
</item>
{% endfor %}
</section>
</assessment>
</questestinterop>
