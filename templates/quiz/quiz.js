{# The whole script, in one closure so that the host page gains no global name. #}
(() => {
"use strict";
{{ asset("quiz_typed.js") }}
{{ asset("quiz_lottery.js") }}
const TYPES = {
{% for name, macros in types.items() %}
{{ name }}: {{ macros.script() | trim }},
{% endfor %}
};
{{ asset("quiz_form.js") }}
{{ asset("quiz_practice.js") }}
{{ asset("quiz_notebook.js") }}
{{ asset("quiz_graded.js") }}
{{ asset("quiz_embed.js") }}
})();
