# Model-written phrasings of template edits, by action. edit_requests.py expands them.
# <a|b> is a choice, $name is a fragment, and {slot} is a value whose tokens get the slot's tag.

fragments:
  people: <them|them|users|people|reporters|the reporter|the user|everyone|folks|submitters|the author|contributors>
  they: <users|people|reporters|they|the reporter|everyone|the user>
  the: <the |the |the |their |a |an |your |any |>
  def: <the |the |the |that |>
  noun: < field| field| question| section| box| input| dropdown| part| one||||||>
  nouns: < fields| questions| sections| field| question| section|||||>
  add: <add|add|add|include|insert|put in|create|we need|I want|I'd like|we'd like|there should be|can we have|can we get|give us|give it|we want|how about|throw in|let's have|it needs|it should have|the form needs|needs|show>
  drop: <remove|remove|drop|drop|delete|omit|skip|hide|exclude|cut|leave out|get rid of|take out|lose|ditch|kill|scrap|strip|nix|axe|eliminate|do away with|cut out|take away|discard|disable>
  dont: <don't|do not|dont|never|no need to|let's not|you don't need to|we shouldn't|it shouldn't>
  provide: <provide|give|give us|attach|include|paste|share|specify|state|list|upload|enter|describe|explain|tell us|supply|fill in|report|mention|say|post|submit|indicate|name|send>
  pick: <pick|choose|select|choose from|pick from|choose between>
  required: <required|required|mandatory|compulsory|obligatory|a required field|non-optional>
  use: < they use| they are using| they're using| they run| they're running| they are on| they're on| they have| is used| in use| they used| is affected| they have installed| people use| the user is running| they are running on| they deploy to| it happens on|>
  list: "<: {options}|: {options}| ({options})| with {options}| with options {options}| with the options {options}| with options: {options}| with choices {options}| - {options}|, options: {options}| listing {options}| offering {options}| (options: {options})| with the choices: {options}|, one of {options}>"
  box: <checkbox|checkbox|checkbox|check box|tickbox|tick box|confirmation checkbox|checklist item|box to tick|confirmation box>
  flag: <|||||required |mandatory |optional >
  note: <note|note|notice|notice|warning|reminder|message|banner|disclaimer|line|sentence|paragraph|blurb|short note|heads-up|intro|markdown block|callout>
  first: <at the top|at the top of the form|at the start|at the beginning|up top|on top|at the very top|up front>
  last: <at the bottom|at the end|at the end of the form|at the very end|at the very bottom>
  position: <|||||| $first| $first| $last| <after|below|under|right after|before|above|right before> the {anchor}$noun>
  template: < form| template| form| template| issue form| issue template>
  titles: <the title|titles|the titles|issue titles|the issue title|{kind} titles|{kind} report titles|new issue titles|every title>
  issues: <new issues|issues|them|these|it|{kind} reports|{kind} requests|new {kind} reports|{kind} issues|every issue|new reports|{kinds}|{kinds}>
  blank: <blank issues|blank issues|empty issues|the blank issue option|blank issue creation|issues without a template|free-form issues|the blank template|blank reports|template-less issues|the open a blank issue link>
  link: <link|link|contact link|contact link|chooser link|link in the chooser|link on the new issue page|config link>
  move: <move|move|put|place|bring|shift|show|list|reorder|bump|push|position>

# Added at random to any phrasing.
prefixes: [it would be great if you, 'I think', 'please can you', 'would you mind', 'next,', 'lastly,', 'oh,', 'btw', please, 'please,', also, 'also,', can you, could you, could you please, can you also, would you, "let's", just, maybe,
  pls, plz, and, then, actually, 'actually,', 'oh and', 'finally,', kindly, can we, could we, I think we should, we should, you should,
  "I'd like you to", I want to, "I'd like to", we want to, it would be nice to, it would be great if you could, it would help to,
  is it possible to, go ahead and, now, make sure to, 'one more thing:', 'hey,', 'ok,', you can, we need to, "don't forget to", it should, always]
suffixes: [' please', ', please', ' too', ' as well', ' thanks', ' if possible', ' for now', ' if you can', ', if known', ' for us', ' from now on', ' right away', ' while you are at it', ' here', ' pls', ' again', ' by default', ' instead',
  ' because {reason}', ' since {reason}', ' so that {reason}', ' so {reason}', ' as {reason}', ' ({reason})', ' - {reason}', ', because {reason}', ', since {reason}']
scope_prefixes: ['<in|on|for> the {form},', '<in|on|for> the {form}', 'for {kinds},', 'for {kind} <reports|requests>,', '<in|on> {all} <forms|templates>,',
  '{form}:', 'the {form} should', "I'd like the {form} to", '<have|make> the {form}', '{all} <forms|templates> should', '{kind} <reports|requests> should']
scope_suffixes: [' <in|on|to|from|for> the {form}', ' <in|on|to|from|for> the {form}', ' <in|on|to|for|from> {kind} <reports|requests>', ' <in|on|to|from> {all} <forms|templates|form>', ' for {kinds}', ' {everywhere}', ' <to|from|in> the form']

actions:
  add_field:
    - ask <for|for|about> $the{fields}
    - ask <for|for|about> $the{fields}
    - <ask|asks|asking> for $the{field}$position
    - ask $people <for|about> $the{fields}
    - <ask|get|prompt|tell|invite|encourage> $people to $provide $the{fields}
    - <have|make|let> $people $provide $the{fields}
    - $they <should|can|could> $provide $the{fields}
    - ask <$people |><which|what|what kind of|which type of> {field}$use
    - ask <$people |>for $the{field}$use
    - ask <$people |><which|what> {field} and <which|what> {field}$use
    - $add $the{fields}
    - <add|include> $the{field} <if applicable|if any|if known|where relevant|if available|when possible>
    - $add <a|an> $flag{field} <field|question|section|input|text box|textarea|box>$position
    - $add <a|an|a new|another|one more> $flag<field|question|section|input|text box|text area|textarea|box|spot|place|text field> <for|for|about|asking for|that asks for|called|named|to enter|asking about|labelled|titled> $the{field}$position
    - $add <a field|a section|a box|somewhere> where $they can $provide $the{field}
    - $add <fields|questions|sections|inputs> <for|about> $the{fields}
    - $add <a field|a question|an input> <for|asking> <which|what> {field}$use
    - <collect|request|capture|gather|get|record|prompt for> $the{fields}
    - <we|I> <need|want|would like|have|always need> to <know|see> <$the{fields}|<which|what> {field}$use>
    - it would <help|be useful|be good|be nice> to <know|have|see> $the{fields}
    - <it's|it is|the form is|you're> missing <$the{fields}|a {field} field|a field for $the{field}>
    - you forgot <to ask for |>$the{fields}
    - $def{field}$noun is missing
    - ask for $the{field} <and|plus> <its|their> {field}
    - ask for $the{field}<,|> <e.g.|such as|like|for example> {examples}
    - ask for $the{field} (e.g. {examples})
    - ask for $the{field} <(optional)|(required)|as a required field|as an optional field|, optional|, required>
    - '<add|ask for|include> <these|the following|these fields>: {fields}'
    - ask <$people |>{question}
    - ask <$people |>{question}$position
    - ask <$people |>{question} and {question}
    - ask {question} and <for |>the {field}
    - ask for the {field} and {question}
    - $add a <question|field|dropdown|yes/no question|section> <asking|about|for|that asks|on|asking $people> {question}
    - <we need to know|find out|I want to know|check|have $people say|have $people tell us|let $people say> {question}
    - ask <for|about> $the{field}$list
    - ask <$people |><which|what> {field}$use$list
    - $add a $flag<dropdown|drop-down|select|dropdown menu|select box|picker|multiple choice|multi-select|list> <for|for|called|asking for|to choose|to pick|of|named> $the{field}$list
    - $add a $flag{field} <dropdown|drop-down|selector|field|picker|select>$list
    - <add|include> {field}$list
    - $add a dropdown <for|asking> <which|what> {field}$use$list
    - "<let|have> $people $pick $the{field}<$list| from {options}| from a list: {options}>"
    - <make|turn|change|convert> $def{field}$noun <a|into a|to a> <dropdown|drop-down|select|list>$list
    - $def{field}$noun should be a dropdown$list
    - <set|change|limit|restrict> the {field} <options|choices|dropdown> to {options}
    - with $the{fields}
    - '{known_fields}'
    - <restore|bring back|put back|re-add|add back> $def{fields}$nouns
    - "{other_field}, {field}"
    - <add|include> $the{field}
    - $add an optional <field|question|box> for $the{field}
    - <this template|this issue template|the template|it|the form|this form> <asks for|asks $people for|includes|collects|requests|has sections for|should ask for|must ask for|asks $people to provide> $the{fields}
    - <a|an issue|the> <template|form|report><| for {plain_field}|,> <that|which> <asks for|collects|includes|asks about> $the{fields}
    - <which|that> asks for $the{fields}
    - <can|could> <the form|it> ask <for $the{fields}|{question}|<which|what> {field}$use>
    - we should <know|ask|find out|capture> <<which|what> {field}$use|{question}>
    - ask <$people |><which|what> {field} <the data lives on|the app runs on|it was built with|they saw it on|they installed|the problem affects|they connect through|this applies to>
    - <knowing|having> $the{field} would <help|be useful>
    - <a|an> {field} field would be <useful|nice|good|helpful|great>
    - $add <a way|room|space|a slot> <for $people to $provide|to $provide|for> $the{field}
    - $they <often|always> forget $the{field}, so ask for it
    - $add a <free text|free-text|short text|multiline|one-line|large> <field|box|input> for $the{field}
    - <for|about> $the{known_field} <in|on> the {form}
    - <ask|asking|asked> <$people |>{question}
    - $add a <question|field|yes/no question|dropdown> <about|on|asking|to ask|for> {question}
    - <the form|it|the {form}> <asked|asks|could ask|ought to ask|needs to ask|has to ask> <for $the{field}|{question}|<which|what> {field}$use>
    - <I'd love|we'd love|I would like|we could use|it could use|we're missing> <a field|a question|a spot|a place|a section> <for|about> $the{field}
    - <new field|new question|extra field|another question><:| for> {field}
    - <ask for|add|$add a $flag<field|question> for> $the{field} <right |><after|before|below|above|under> $def{anchor}$noun
    - <we need|I need|we want|get|collect|ask for> <people's|the user's|the reporter's|each reporter's|their> {field}
    - <it'd|it would> <help|be good|be handy|be nice> to <know|ask|see> <|roughly |exactly ><{question}|$the{field}>
  keep_field:
    - <keep|leave|retain> $def{fields}$nouns
    - <keep|leave> $def{fields}$nouns <as is|alone|as it is|in|unchanged|though>
    - $dont <remove|drop|delete|touch|change> $def{fields}$nouns
    - $def{field}$noun <can|should|must> stay
    - $def{field}$noun is <needed|necessary|fine|ok|good>
  keep_only_fields:
    - <only keep|keep only|just keep|keep just|only ask for|ask only for|we only need|just ask for> $def{fields}$nouns
    - <remove|drop|delete> <everything|all fields|all the questions> <except|but|other than|apart from|except for> $def{fields}
    - <cut|trim|reduce|strip> <it|the form> <down |>to <just |only |>$def{fields}
  require_field:
    - <make|mark|set> $def{fields}$nouns <|||as |to >$required
    - <make|mark> {it} <|as >$required
    - require $the{fields}$nouns
    - require {it}
    - '{it} <should be|must be|has to be> $required'
    - <make|mark> {everything} $required
    - $def{fields}$nouns <should be|must be|needs to be|has to be|is|are|have to be|ought to be> $required
    - $def{field}$noun <shouldn't be|should not be|must not be|can't be|cannot be|isn't> <optional|left empty|left blank|skipped|skippable|empty>
    - $def{field}$noun <must|has to|should always|needs to> be <filled in|filled out|provided|answered|given>
    - $they <must|have to|need to|should have to|should be required to|are required to|must always> $provide $the{fields}
    - <force|require|oblige> $people to $provide $the{fields}
    - $dont make $def{fields}$nouns optional
    - $dont <let|allow> $people <skip|submit without|leave out|file without|omit> $the{field}
    - $they <shouldn't|should not> be able to <submit|file an issue> without $the{field}
    - <insist on|enforce|always require|mandate> $the{fields}
    - $def{known_field} $required
    - '<make|mark> <these|the following|these fields> required: {fields}'
    - change $def{field}$noun <to|from optional to> required
    - $def{known_field} <required|mandatory>
    - make $def{field} required
    - make {it} required
    - <I want|I'd like|we need|we want> $def{fields}$nouns <to be |>$required
    - <nobody|no one> should be able to <submit|file|open an issue> without $the{field}
    - $def{field}$noun is a must
  relax_field:
    - <make|mark|set|leave|keep> $def{fields}$nouns <optional|optional|as optional|to optional|not required|non-mandatory|skippable|as not required>
    - <make|mark|keep|leave> {it} optional
    - <make|mark> {everything} optional
    - <make|mark> {everything} optional<|,> <except|except for|apart from|other than|but> $def{anchors}
    - '{everything} <should be|can be> optional<| except $def{anchors}>'
    - <{nothing} should be|make {nothing}|{nothing} is> <required|mandatory>
    - '{no} <required|mandatory> <fields|questions><|, except $def{anchors}| except $def{anchors}>'
    - require {nothing}
    - only $def{anchors} <should be|is|are|needs to be> <required|mandatory>
    - <only require|require only> $def{anchors}
    - $def{fields}$nouns <should be|can be|is|are|could be|may be> <optional|left blank|left empty|skipped>
    - $def{fields}$nouns <shouldn't be|should not be|doesn't need to be|need not be|isn't|is not|are not|doesn't have to be|don't have to be|should no longer be|aren't> <required|mandatory|compulsory>
    - <$dont require|stop requiring|no longer require|unrequire|un-require> <$def{fields}$nouns|{it}|{everything}>
    - $dont make <$def{fields}$nouns|{it}> <required|mandatory>
    - <$dont force|stop forcing> $people to $provide $the{fields}
    - <let $people|allow $people to> <skip|leave out|submit without|omit> $def{field}$noun
    - $they <shouldn't have|don't have|don't need|do not have|should not need> to $provide $the{field}
    - <remove|drop> the <required flag|requirement|asterisk|required marker> <from|on|for> $def{field}$noun
    - $def{known_field} optional
    - '<make|mark> <these|the following|these fields> optional: {fields}'
    - change $def{field}$noun <to|from required to> optional
    - $def{known_field} optional
    - $def{known_field} optional
    - <I'd rather|I'd prefer|I wish> $def{fields}$nouns <weren't|wasn't|were not|was not> <required|mandatory>
    - <I want|I'd like|we want> $def{fields}$nouns <to be |>optional
    - $dont make $people $provide $the{field}
    - <it's fine|it's ok|it should be possible> to <skip|leave out|omit> $def{field}$noun
    - <relax|loosen> $def{field}$noun
    - $def{field}$noun <shouldn't|should not|must not> <block|prevent|stop> <submission|submitting|filing an issue>
    - $they <can|may|should be able to|should be allowed to> <skip|omit|leave out> $def{field}$noun
    - <let|allow> $people <to |>leave $def{field}$noun <blank|empty>
  drop_field:
    - $drop $def{fields}$nouns
    - $drop $def{fields}$nouns
    - $drop $def{field}$noun <entirely|completely|altogether>
    - $drop <{it}|{everything}>
    - $drop the <question|field|section|part|bit> <about|for|asking for|on|that asks for|asking about> $the{field}
    - <take|leave|cut> $def{fields}$nouns <out|off>
    - $dont <ask for|ask about|include|add|collect|request|show|bother with|ask $people for> $the{fields}
    - $dont ask <which|what> {field}$use
    - stop <asking for|asking about|collecting|requesting|asking $people for> $the{fields}
    - <we|I> <don't|do not|never|no longer|don't really> <need|want|use|care about|look at|read> $the{fields}$nouns
    - <no need for|no|without|no more|we have no use for|we can do without|nobody needs|not|there's no need for|no point asking for> $the{fields}$nouns
    - $def{fields}$nouns <is|are|seems> <not needed|unnecessary|irrelevant|useless|pointless|redundant|not relevant|not useful|noise|overkill|not necessary|not applicable>
    - $def{field}$noun <isn't needed|isn't relevant|can go|should go|has to go|should be removed|can be dropped|can be removed|doesn't apply|makes no sense><| here| for us| for this project>
    - '<remove|drop> <these|the following|these fields>: {fields}'
    - not $def{field}
    - not the {field}
    - not the {known_field}
    - $def{field} is not <needed|necessary|relevant|useful>
    - $drop {everything}
    - $dont ask for $the{fields}
    - <drop|remove> the {fields}
    - $def{field}$noun <is irrelevant|is useless|makes no sense|doesn't matter|is not relevant|means nothing> <for|to|in> a {wrong_type}
    - <there's no point in|there is no reason for|we have no need for|I see no use for> <asking for |>$def{field}$noun
    - <I'd rather not|we'd rather not|I'd prefer not to|I don't want to|we don't need to> <ask for|have|ask about> $def{field}$noun
    - <I don't think we need|do we really need|we can live without|we could do without> $def{fields}$nouns
    - $drop the question <asking|about|that asks|on> {question}
    - <$dont|stop> <ask|asking> <$people |>{question}
    - <no one|nobody> <ever |><fills in|fills out|answers|reads|uses> $def{field}$noun<,|> so <remove|drop|delete> it
    - <we|I> don't <care about|need|use> $def{field}$noun, <take it out|remove it|drop it>
    - $def{field}$noun <is useless|is just noise|doesn't apply|is confusing|is pointless>, <so |><remove it|drop it|take it out|get rid of it>
    - <remove|drop> the {known_field} from the {form}
    - $they <don't need to be asked|shouldn't be asked|should not be asked> <for|about> $the{field}
    - the form <shouldn't|should not|doesn't need to|need not> <ask for|ask about|have|include> $the{field}$noun
    - I don't think $def{field}$noun <matters|is needed|is useful|helps><|, remove that|, so drop it|, take that out>
  replace_field:
    - <replace|swap out|substitute> $def{anchor}$noun <with|by|for> $the{field}$noun
    - swap $def{anchor}$noun for $the{field}$noun
    - <ask for|add|include|request|collect> $the{field} <instead of|rather than|in place of> $def{anchor}
    - <instead of|rather than> <$def|asking for $def>{anchor}<,|> ask for $the{field}
  rename_field:
    - <rename|rename|relabel|retitle|reword> <$def{field}$noun|{it}> <to|to|as|into> {name}
    - <change|set|update> the <label|name|title|heading|wording> <of|on|for> $def{field}$noun to {name}
    - change $def{field} <label|heading|field's label|field name> to {name}
    - change {quoted_field} to {quoted_name}
    - change $def{field}$noun to <say|read> {name}
    - <call|name|title> $def{field} <field|section|question|box> {name}
    - <call|name|label> $def{field} {quoted_name}
    - $def{field}$noun should <be called|be named|be renamed to|say|read|be titled|be labelled> {name}
    - <call it|use|say> {quoted_name} <instead of|rather than> {quoted_field}
    - rename {field} → {name}
  set_description:
    - <change|set|update|reword> the <description|help text|hint|helper text> <of|for|on|under> $def{field}$noun to {sentence}
    - <change|set|update> the {field}<| field|'s| field's> <description|help text|hint> to <|say >{sentence}
    - the <{field} <description|help text|hint>|description of the {field}$noun> should <say|be|read> {sentence}
  extend_description:
    - <in|under|on> the {field} <field|description|section><,|> <mention|say|explain|note> that {statement}
    - <in|under|on> the {field} <field|description|section><,|> <tell|remind> $people to {imperative}
    - <mention|say|explain|note> in the {field} <field|description|section> that {statement}
    - add a <hint|tip|note|reminder> <to|in|on> the {field} <field|description|section> <saying {sentence}|that {statement}|to {imperative}|telling $people to {imperative}>
  set_placeholder:
    - <change|set|update> the <placeholder|placeholder text|example value> <of|for|on|in> $def{field}$noun to {example}
    - <change|set> the {field}<| field|'s> placeholder to {example}
    - <use|show|put|add> {example} as <the|a> placeholder <for|in|of> $def{field}$noun
    - the {field} placeholder should <be|say> {example}
  add_option:
    - <add|include|append|put> {some_options} <to|in|into> the {field} <dropdown|options|list|choices|dropdown options|select>
    - <add|include|offer|list> {some_options} as <an option|a choice|options|another option> <to|in|for|under> $def{field}$noun
    - add <an option|a choice|options|the option> <for |>{some_options} <to|in> $def{field}$noun
    - add <a|an> {option} <option|choice|entry> to $def{field}$noun
    - add {some_options} to the {known_field}<|s>
    - the {field} <dropdown|list|options> <is missing|should include|should also list|needs|should offer> {some_options}
    - <add|include> {some_options} <to|in|under> the {list_field}
    - add {some_options} as <a |an |>{field} <option|options|choice|choices>
    - <list|offer> {some_options} <under|in> the {list_field} too
  remove_option:
    - <remove|drop|delete|take out> {some_options} from the {field} <dropdown|options|list|choices>
    - <remove|drop|delete> the {some_options} <option|choice|options|entry> <from|in> $def{field}$noun
    - <remove|drop|delete> the {option} <option|choice>
    - <remove|drop> {option} from the {known_field}<|s>
    - <remove|drop|delete|take> {some_options} <from|out of> the {list_field}
    - we <don't|no longer> support {option}, so <remove|drop> it from the {field} <dropdown|options|list>
  move_field:
    - $move <$def{fields}$nouns|{it}> <to the top|first|at the top|up to the top|to the very top|to the start|to the beginning|to the front|up top|on top|to the top of the form>
    - $move <$def{fields}$nouns|{it}> <to the bottom|last|at the end|to the end|at the bottom|down to the bottom|to the very end|to the end of the form>
    - $move <$def{field}$noun|{it}> <|right |just |directly |up |down ><before|above|ahead of|after|below|under|in front of|underneath> $def{anchor}$noun
    - $def{field}$noun <should|must|needs to|can> <come|go|be|appear|sit> <first|last|at the top|at the end|at the bottom|the first field|the last question|the first thing>
    - $def{field}$noun <should|must|needs to> <come|go|be|appear> <|right ><before|above|after|below> $def{anchor}$noun
    - $def{field}$noun <goes|comes|belongs> <first|last|at the top|at the end|before $def{anchor}|after $def{anchor}>
    - <I want|I'd like|we want> $def{field}$noun <first|last|at the top|at the bottom>
    - ask <for|about> $def{field} <first|last>
    - make $def{field}$noun the <first|last> <field|question|thing|one>
    - <start|begin|end|lead> <the form |>with $def{field}$noun
    - move $def{field}$noun <up|down|higher|lower|up one|down one>
    - $def{known_field} <first|last>
    - reorder <the fields |>so <that |>$def{field} <comes|is> <first|last|before $def{anchor}|after $def{anchor}>
    - <put|move> {quoted_field} <above|below|before|after|under> $def{anchor}
    - ask for $def{known_field} first of all
    - the <first|last> <question|field|thing> should be $def{field}
  swap_fields:
    - <swap|switch|flip|exchange|reverse> <|the order of >$def{field} and $def{anchor}$nouns
    - swap $def{field}$noun with $def{anchor}$noun
  shorten_form:
    - make <it|the form|the forms|the template|the {form}|this|them> <|a bit |much |a lot ><shorter|simpler|leaner|more concise|smaller|less long|minimal|lighter|briefer|less verbose>
    - <shorten|simplify|trim|trim down|slim down|condense|streamline|cut down|pare down|shrink> <it|the form|the forms|the templates|the {form}|this>
    - <it is|it's|the form is|this is|the {form} is|the forms are> <|way |far |a bit >too <long|verbose|heavy|big>
    - <we need|ask|use|I want|> fewer <fields|questions>
    - <there are|it has|the {form} has|> too many <fields|questions>
    - <cut|trim|strip|pare> <it|the form|the {form}> down<| to the essentials| to the minimum| a bit>
    - <keep only|only keep|just keep|just> the <essentials|required fields|essential fields|basics>
    - <remove|drop> <the|all|all the> optional <fields|questions>
    - <limit|cut|reduce|shorten|trim> <it|the form|the {form}> to <at most |>{count} <fields|questions>
    - <at most|no more than|max|only> {count} <fields|questions>
    - <give me|I want> <something simpler|a shorter form|something shorter>
    - <shorter|reduce the number of fields|the form should be shorter>
    - <that's|this is> <too many questions|too much|a lot of fields|too long>
    - <can it be|it could be|it needs to be> <shorter|simpler|more compact>
    - make <it|the form|the {form}> as <short|small|simple> as possible
    - <the {form}|the form|it> <asks|has> too <much|many things>
    - <keep|make> <it|the form|the {form}> <shorter|brief|short and simple>
  add_checkbox:
    - $add <a|an> $flag$box<| $first| $last> <confirming|to confirm|saying|that says|stating|where $they confirm|asking $people to confirm|so $they confirm|to acknowledge|for $people to confirm|that confirms|acknowledging|verifying> <that |>{claim}
    - $add a $flag$box <that|for> {claim}
    - $add a $flag$box<:| saying| labelled| that reads| with the text| that says|> {quoted_claim}$position
    - '$add a $flag$box: {claim}'
    - $add <a|an> $flag{quoted_claim} $box
    - $add a $flag$box <for|about> {agreement}
    - $add a $flag<code of conduct|CoC> $box
    - $add a $flag$box <asking|asking $people|for|to ask> {willing}
    - <make|have> $people <confirm|tick a box saying|check a box that|acknowledge|tick that|certify|check a box confirming|tick a box to confirm> <that |>{claim}
    - <ask|require|force|get> $people to <confirm|tick a box saying|acknowledge|check a box that|confirm with a checkbox> <that |>{claim}
    - $they <must|should|have to|need to> <confirm|tick a box saying|acknowledge> <that |>{claim}
    - <require|add> <a |>confirmation that {claim}
    - $box<:| that| for| confirming> {claim}
    - $add <checkboxes|a checklist|two checkboxes><:| for| with> {quoted_claim}<,| and> {quoted_claim}
    - $add a $flag$box <asking|asking $people|telling $people|reminding $people|requiring $people> to {advice}
    - $add a $flag$box <they|$they> <must|have to> <tick|check> <to say|to confirm|saying|confirming> <that |>{claim}
    - $they <must|should|have to> <tick|check> a box <saying|to confirm|confirming|that says> <that |>{claim}
    - <make|have|require> $people <agree to|accept> {agreement} <with|using|via> a checkbox
    - $add a $flag$box <so|so that|where|on which|with which> $they <confirm|can confirm|say|state|acknowledge|promise|agree> <that |>{claim}
    - $add a $flag$box to the {form} <confirming|saying|that|to confirm|stating> {claim}
    - $add a $flag$box to the {form} <asking|for> {willing}
    - <require|need> a $box <that|saying|confirming> {claim}
  add_notice:
    - $add a $note$position <telling|asking|reminding|that tells|that asks|to remind|urging|encouraging|warning> $people to {imperative}
    - $add a $note$position <saying|that|saying that|explaining that|stating that|that says|to say that|mentioning that|telling $people that|reminding $people that|letting $people know that> {statement}
    - $add a $note$position<:| saying| that says| that reads| reading| with the text| saying:|> {sentence}
    - $add a $note <saying |>to {imperative}
    - <put|place|show|display> a $note $first <saying|that|that says> {statement}
    - <tell|remind|warn|urge|advise|instruct> $people<| $first> to {imperative}
    - <tell|remind|warn|advise> $people {negative_imperative}
    - $add a $note$position <telling|asking|reminding|warning> $people {negative_imperative}
    - ask $people to {advice}
    - <tell|remind|warn|inform> $people<| $first> that {statement}
    - let $people know <that |>{statement}
    - <mention|say|note|state|explain|point out|make it clear|make clear|clarify|warn><| $first| somewhere> that {statement}
    - <say|write|put|add|show> {quoted_sentence} <$first|$last>
    - $first<,|> <say {sentence}|tell $people to {imperative}|mention that {statement}|add a $note that {statement}>
    - <start|begin|open> <the form |>with a $note <saying|that> {statement}
    - <stick|add|put|place|write|display|prepend> a $note <$first|$last><:|,| saying| that says> {sentence}
    - <add|put> <some text|a bit of text|text|a few words> <$first |><saying|explaining|that says|to say> <that |>{statement}
    - <mention|say|note|explain|state> that {statement}
    - $they should be <told|warned|reminded|informed> <that {statement}|to {imperative}>
    - the form should <say|mention|warn|explain|open by saying> that {statement}
    - $add a $note to the {form} <saying|that|that says|explaining that> {statement}
    - $add a $note to the {form} <telling|asking|reminding> $people to {imperative}
    - $last<,|> <say {sentence}|tell $people to {imperative}|mention that {statement}|add a $note <that|saying> {statement}>
  remove_notice:
    - $drop the <|opening |intro |top ><note|notice|intro|banner|introduction|intro text|warning|message|reminder><|| $first| about searching>
    - <no|we don't need the|don't show the> <notice|intro|opening note>< $first|>
  add_link:
    - $add a $link to <our|the|our> {site}<| at|:|,| -> {url}<|| for {purpose}>
    - $add a $link to <our|the> {site} ({url})<| for {purpose}>
    - $add a $link <to|for> {url}<| for {purpose}| called {site}| named {quoted_name}>
    - $add a $link <for {purpose}|called {site}|named {quoted_name}|titled {quoted_name}><:| to| pointing to| pointing at| at| that goes to> {url}
    - $add a {site} $link<:|| to> {url}
    - <link|link to|add|list> <our|the> {site}<| at|:> {url}<| for {purpose}| in the chooser| as a contact link| to the contact links| on the new issue page| in config.yml>
    - <link|link to|add> {url} <for {purpose}|as a contact link|as {site}|to the chooser|to the contact links>
    - <send|point|direct|redirect|route|refer> <{purpose}|$people|$people with {purpose}> <to|at> <<our|the> {site}<| at|:> {url}|{url}|our {site} ({url})>
    - '{purpose} <should go|go|belong|must go|should be sent> <to|on|in> <<our|the> {site}<| at|:> {url}|{url}>'
    - for {purpose}<,|> <link to|point to|send $people to> <our {site} |>{url}
    - our {site} is at {url}
    - <send|point|direct|redirect|route> {purpose} to <our|the> {site}<| at|:> {url}
    - $add a $link to <our|the> {site}
    - "{purpose} should <go to|be sent to|be asked at> {url} <instead of|rather than|and not> <the tracker|issues|here>"
    - $add a $link <named|called> {quoted_name} <that points to|that links to|going to|with the URL> {url}
    - <in|on> the <chooser|new issue page><,|> <link to|add a link to|show|list> <our|the> {site}<| at|:> {url}
    - <tell|ask> $people to <use|join|visit> <our|the> {site} <at |>{url} for {purpose}
    - "{site} link: {url}"
    - "<contact link|new link|chooser link>: {site}<,| at| -|> {url}"
  remove_link:
    - $drop the <{site} $link|$link to <the|our> {site}>
    - <don't link|do not link|stop linking> <to |><the|our> {site}
    - $drop <the|all|all the> <contact links|links>
  add_label:
    - <add|apply|use|set|attach|auto-apply|put> <the|a|an> {label} label<|| to $issues| on $issues| automatically>
    - <add|apply|use|set> <the |><label|labels|label:|labels:> {labels}<|| to $issues| on $issues>
    - <add|apply> the {labels} labels<| to $issues>
    - <label|tag|auto-label|automatically label|automatically tag> $issues <with|as|with the label> {labels}
    - <label|tag|mark> $issues with <the|a> {label} label
    - $issues should <get|have|carry|receive|start with> the <{label} label|label {label}|labels {labels}>
    - $issues should be <labelled|labeled|tagged> <|as |with >{labels}
    - give $issues the <{label} label|label {label}>
    - add {labels} <to the labels|as a label|as a default label>
    - $issues <need|get|should automatically get|should come with|must have|should come in with> <the|a> {label} label
    - <make|have> $issues get the {label} label
    - <stick|slap|put> <a|the> {label} label on $issues
    - <{kind} requests|{kind} reports|{kinds}|new issues> <should be|must be|need to be> <labelled|labeled|tagged|marked> <|as |with >{label}
  set_labels:
    - <change|set|switch> the <label|labels|default label> to {labels}
    - the <label|labels> should be {labels}
    - <only use|use only> the {label} label
  remove_label:
    - $drop the <{label} label|label {label}|{labels} labels|labels>
    - $dont <add|apply|use|set> <the {label} label|any labels|labels>
    - $dont <label|tag> $issues <as|with> {label}
    - no labels
  add_assignee:
    - <assign|auto-assign|automatically assign> <$issues |>to {users}
    - <assign|auto-assign> {users}<| to $issues>
    - <add|set|make> {users} <as|as the|the> <assignee|default assignee|assignees>
    - <set|change> the <assignee|assignees|default assignee> to {users}
    - $issues should be assigned to {users}
  set_title_prefix:
    - <prefix|start|begin|prefill|pre-fill|prepend> $titles with {prefix}
    - <add|use|set> <a|the> <title prefix|prefix|default title><| of|:> {prefix}
    - <set|change> the <title prefix|prefix|default title|title> to {prefix}
    - <add|use> <a|the> {prefix} <title prefix|prefix|prefix to $titles|prefix in $titles|prefix for $titles|tag in $titles>
    - use {prefix} as <the|a> <title prefix|prefix|default title>
    - <put|add|prepend|insert> {prefix} <in front of|before|at the start of|to|at the beginning of|in> $titles
    - $titles <should|must|need to> <start with|begin with|be prefixed with|default to|have the prefix> {prefix}
    - <make|have> $titles <start|begin> with {prefix}
    - <title prefix|title prefix:|the title prefix should be|default title:> {prefix}
    - prefix $issues with {prefix}
    - titles <of|for|in> {kind} <reports|requests|issues> should <start with|begin with|be prefixed with> {prefix}
    - <prefix|start> their titles with {prefix}
    - <I want|we want|we use|we like> {prefix} <in front of|at the start of|as a prefix on> $titles
  remove_title_prefix:
    - $drop the <title prefix|prefix|default title|prefix from $titles|title prefixes|{prefix} prefix>
    - <no title prefix|$dont prefix $titles|leave the title <empty|blank>|we don't use title prefixes>
  disable_blank_issues:
    - <disable|turn off|disallow|forbid|block|prevent|remove|hide|switch off|ban|get rid of|deactivate|no|no more> $blank
    - <turn|switch> $blank off
    - <$dont allow|stop allowing|we don't want|$dont permit|$dont enable|$dont accept> $blank
    - $blank <should be|must be|are> <disabled|off|turned off|forbidden|not allowed>
    - $blank <shouldn't|should not> be <allowed|possible|enabled>
    - <$dont let $people|$they shouldn't be able to|$they should not be able to> <open|create|file|submit> <$blank|a blank issue|an issue without a template>
    - <stop|prevent> $people from <opening|creating|filing> $blank
    - <force $people to|require $people to|make $people|$they must|$they have to> <use|pick|choose> <a template|the templates|one of the forms|a form>
    - "<set blank_issues_enabled to false|blank_issues_enabled: false|$blank off>"
    - <nobody|no one> should be able to <open|file|create|submit> <a blank|an empty|a free-form> issue
    - <I don't want|we do not want|I never want> <any |>$blank
    - <only allow|only accept|allow only> <issues from templates|templated issues|the forms>
    - <all|every> <issues|issue> must <use|go through> a <template|form>
    - $they <should not|shouldn't|must not> be able to <bypass|skip|avoid|get around> the <templates|forms>
    - <turn off|remove|disable|hide> the <option|ability|link|button> to <open|create|file> <a blank issue|blank issues|an empty issue>
    - <make|I want> the <templates|forms> <mandatory|the only way to open an issue>
  enable_blank_issues:
    - <enable|turn on|allow|keep|permit|re-enable|bring back|still allow|keep allowing> $blank
    - <turn|switch|keep|leave> $blank <on|back on|enabled>
    - $dont <disable|turn off|block|remove> $blank
    - $blank <should be|should stay|are> <enabled|on|allowed|fine>
    - <let $people|$they should be able to|$they can still> <open|create|file> <$blank|a blank issue>
    - "<set blank_issues_enabled to true|blank_issues_enabled: true>"
  set_project_type:
    - <this is|it's|it is|this project is|the project is|we are|we're|this repo is|our project is|this is actually|it's really|this repository is> <a|an> {type}
    - <this is|it's|it is|this project is|we're|the repo is> <a|an> {type}<,|| -| and> <not|rather than> <a|an> {wrong_type}
    - <this is not|this isn't|it's not|we're not|not|the project is not> <a|an> {wrong_type}<, it's|, it is| but|, this is|, we're| - it's> <a|an> {type}
    - <treat|classify|regard|handle> <this|it|the project|the repo> as <a|an> {type}<|, not a {wrong_type}| instead of a {wrong_type}>
    - <the project type|the kind of project|the project kind> <is|should be> <a |>{type}
    - <change|set|correct> the <project type|kind|project's kind|kind of project> to {type}
    - <wrong kind of project|you got the project type wrong|wrong project type><:|,> <it's|this is> a {type}
    - <write|redo|regenerate|tailor> the <forms|templates> for a {type}
    - <we ship|we make|we build|we publish|this repo contains|this repo is actually> <a|an> {type}<|, not a {wrong_type}>
    - <you|it> <detected|think this is|took this for|guessed> <a|an> {wrong_type}<,|> but <it's|it is|this is|we're> <a|an> {type}
  add_form:
    - <$add|generate|write|make|we also need|could we also have> <a|an|a separate|another> <{kind}$template|{kind} request$template|{kind} report$template|feature request>
    - <$add|generate|write> <a|another|a separate> <form|template> for <{kinds}|{kind} issues|{kind} problems|{kind} reports>
    - <bring back|restore|keep> the {form}
    - add the {form} back
    - add <a|an> {unknown_kind}$template
    - add a <form|template> for {unknown_kind}
  drop_form:
    - $drop the {form}
    - $drop the <form|template> for {kinds}
    - <we|I> <don't|do not> <need|want|take|accept> <a {form}|the {form}|{kind} requests>
    - the {form} <is not needed|isn't needed|can go|is unnecessary|should be removed>
    - <no|no need for a|without the> {form}
  keep_only_forms:
    - <only|just|keep only|only keep|we only need|we just need|I only want|just keep|only generate> <the|a> {form}<|| and the {form}>
    - '{form} only'
  rename_form:
    - <rename|retitle> the {form} to {name}
    - <call|name> the {form} {quoted_name}
    - change the name of the {form} to {name}
    - the {form} should be <called|named> {name}
  comment:
    - <thanks|thank you|thanks a lot|thx|cheers|great|nice|nice work|looks good|looks great|otherwise looks good|LGTM|great job|perfect|hi|hello|hey|ok|good start|almost there|etc|please|no|actually|sorry>
    - <the rest|everything else|otherwise it|this|that|it> <is|looks> <fine|good|great|ok|perfect>
    - <a few|two|some|a couple of|three|one> <changes|things|tweaks|small changes|requests>
    - <leave|keep> <the rest|everything else> <as is|alone|unchanged|the same>
    - <don't change anything else|nothing else|that's all|keep it short>
    - '{remark}'
    - '{remark}'
    - '{remark}'
    - <if known|if any|if applicable|if possible|where relevant>
    - "{remark}"
    - "{remark}"
    - <use this template|this template is> <to report|for reporting|for|to suggest> <bugs|crashes|problems|ideas|new features>
    - <this is not|this isn't|it's not|we're not> <a|an> {wrong_type}
  unsupported:
    - <translate|rewrite|write> <it|the form|the templates|everything> <into|in|to> <German|Chinese|Spanish|French|Japanese>
    - <be|make it|make the form|make the wording|sound> <friendly|friendlier|nicer|better|more formal|more polite|prettier|longer|more detailed|less formal|more fun|clearer>
    - <add|use|remove> <emojis|some emoji|more fields|more questions|colors|a logo|an image|something useful|more detail|icons>
    - <fix|improve|update|change|check|tweak|polish|redo|reword|rewrite|clarify> <the wording|the typos|the grammar|$def{plain_field}$noun|it|this|the formatting>
    - <merge|combine|join> $def{plain_field} <and|with> $def{plain_field}<| into one| fields| into one field>
    - <split|separate|break up> $def{plain_field}$noun<| in two| into two fields>
    - <close|merge|reopen|approve|rebase|delete|lock> <this|the> <pull request|PR|issue|branch|repository>
    - <add|create|write|update> <a pull request template|a workflow|a README|a license|a contributing guide|a stale bot|a CODEOWNERS file|a milestone>
    - <auto-close|close|lock|reject> <issues|reports> <without|that lack|with no> $the{plain_field}
    - <only show|show|hide|require|ask for> $def{plain_field}$noun <only if|if|when|only when|unless> <they pick|they select|they chose|it is|they are on> {plain_option}
    - <validate|check|verify> that $def{plain_field} <is valid|is a number|matches semver>
    - make $def{plain_field}$noun <bigger|smaller|bold|wider|a textarea|a single line|multi-line|collapsible|a code block|clearer|shorter>
    - <render|format> $def{plain_field}$noun as <shell|code|JSON|markdown>
    - <set|change> the default <of|for|value of> $def{plain_field} to {plain_option}
    - <default|preselect> $def{plain_field} to {plain_option}
    - <sort|order|reorder|rearrange|group> the <fields|options|questions|forms><| alphabetically| by importance>
    - $add a $note <about|on|regarding> <security|duplicates|support|our policy|{plain_field}>
    - $dont <add|include|put|use> <a|any> <$box|$note|link|assignee>
    - $dont <move|rename|reorder|shorten|swap> <$def{plain_field}$noun|the form|anything>
    - <undo|revert> <that|the last change|everything>
    - <why|how|what> <is|does|did> <$def{plain_field}|this|it> <there|work|required|mean|missing>
    - $they <never|rarely|don't|always forget to|keep forgetting to> <include|attach|give|provide|read> $the{plain_field}
    - only $def{plain_field} <matter|matters|counts>
    - support {plain_option} in the {plain_field} field
    - <set|change> the <issue type|milestone|project|file name|description of the form> to {plain_option}
    - <if|when|unless> <they pick|they choose|they select|it is|they are on|they use> {plain_option}
    - <thank|greet|welcome> $people<| for reporting| for their time>

# Slots that are built from other slots.
slots:
  field: <{known_field}|{other_field}>
  fields: <{field}|{field}|{field}|{field}|{field} <and|and|or> $the{field}|{field}, $def{field}<,| and|, and> $def{field}>
  known_fields: <{known_field}, {field}|{known_field} and {field}|{known_field}>
  anchor: '{field}'
  anchors: <{anchor}|{anchor}|{anchor} and $def{anchor}|{anchor}, {anchor} and {anchor}>
  plain_field: '{field}'
  plain_option: '{option}'
  quoted_field: '"Logs"'
  quoted_name: '"Host"'
  name: <{plain_name}|{plain_name}|{quoted_name}>
  it: <it|it|that|this|them|both>
  everything: <everything|all fields|all the fields|every field|all questions|all of them>
  nothing: <nothing|none of the fields|no field>
  'no': 'no'
  options: <{option} <or|and|/> {option}|{option}, {option}|{option}, {option}<,| or| and|, or|, and> {option}|{option}, {option}, {option}<,| or| and> {option}|{option} / {option} / {option}>
  some_options: <{option}|{option}|{option} and {option}|{option}, {option} and {option}>
  examples: <{option}|{option} or {option}|{option}, {option}>
  quoted_claim: '"I agree"'
  quoted_sentence: '"Hello"'
  sentence: <{statement}|{quoted_sentence}|{quoted_sentence}|{imperative}>
  imperative: <{advice}|{instruction}>
  labels: <{label}|{label}|{label} and {label}|{label}, {label}>
  users: <{user}|{user}|{user} and {user}>
  wrong_type: '{type}'
  form: <{kind} <form|template>|<bug report|feature request><|| form| template>>
  all: <all|both|every|each|all the|both>
  everywhere: everywhere

tags: {field: field, list_field: field, known_field: field, question: field, quoted_field: field, it: field, everything: field, nothing: field, 'no': field, anchor: anchor, option: option,
  name: value, quoted_name: value, site: value, label: value, user: value, prefix: value, type: value, count: value, example: value,
  claim: text, quoted_claim: text, agreement: text, willing: text, advice: text, imperative: text, negative_imperative: text, statement: text, sentence: text, quoted_sentence: text, purpose: text,
  form: form, kind: form, kinds: form, unknown_kind: form, all: form, everywhere: form,
  reason: ignored, remark: ignored, examples: ignored, wrong_type: ignored, plain_field: ignored, plain_option: ignored}

values:
  known_field: [logs, version, OS, operating system, browser, screenshots, screenshot, steps to reproduce, steps, expected behavior, expected behaviour, additional context,
    alternatives, installation method, install method, GPU model, GPU, config file, configuration, stack trace, description, shell, device, device model, environment,
    last working version, minimal reproduction, reproduction steps, repro steps, use case, motivation, example, database, component, hardware, log output, error message,
    video, proposed solution, OS version, browser version, version number, compiler version, debug logs, actual behavior, sample file, what happened, regression, mockup]
  list_field: [installation methods, install methods, installation method, platforms, operating systems, components, browsers, backends, severity levels]
  other_field: [link to the error event, URL of the page, mod list, save file, description of the bug, amount of memory, filesystem, steps they took, plan, version of the server, kernel version, Python version, Node version, Java version, .NET version, Docker image tag, driver version, proxy, region, cloud provider, cloud, disk size, tier,
    screen resolution, time zone, locale, keyboard layout, network setup, prior art, priority, severity, impact, workaround, contact email, affected module, update channel,
    firmware revision, router model, link to a demo, link to a reproduction, link to the failing run, output of `ip addr`, output of `tool doctor`, '`npm ls` output', values.yaml,
    package.json, crash dump, list of plugins, number of nodes, size of the dataset, version of Redis, name of the theme, commit hash, package manager, editor, IDE, backend,
    platform, architecture, deployment type, frequency, related issues, acceptance criteria, business value, target audience, API key, password, GitHub token, terminal, system info,
    checklist, checkbox, problem, solution, context, display server, window manager, build flags, request ID, SQL query, storage driver, Kubernetes distribution, audio interface, area,
    '"Area"', '"Affected users"', '"Anything else?"', '"Describe the bug"', printer model, Android version, iOS version, rendering engine, auth provider, full command line, game mode, weather]
  question: [whether this worked in an older release, "what they've tried so far", what they have already checked, how they deployed it, which steps they took, how many devices they have connected, if it only happens on battery, whether this blocks them, how they would use it, whether they use a VPN, if they tried a nightly, if this is a regression, whether it happens in safe mode, whether they are on X11 or Wayland, if they would send a fix,
    whether a restart is required, how often it happens, how they installed it, what they expected, what they already tried, when it started, how many users are affected,
    if it worked before, whether they're willing to submit a PR, what the last working version was, why they need it, where they downloaded it, if the problem is reproducible,
    whether the issue still occurs without extensions, how large their library is, what they were doing when it crashed, if they are behind a proxy, how much RAM they have,
    whether it's a breaking change, who would benefit, how urgent it is, if there is a workaround, whether they can reproduce it on main, what command they ran, whether they self-host,
    '"How did you hear about us?"', '"Does it happen every time?"']
  option: [1.x, main, v2, Docker, Homebrew, conda, Linux, macOS, Windows, FreeBSD, AWS, Azure, GCP, SQLite, Postgres, MySQL, Free, Pro, Enterprise, low, medium, high, critical, stable, beta, nightly,
    API, CLI, web UI, Chrome, Firefox, Safari, always, sometimes, never, npm, pnpm, from source, App Store, Other, None, 'Yes', 'No', not sure, x86_64, arm64, '3.12', self-hosted, Snap, Flatpak, '"Raspberry Pi"', iOS]
  plain_name: [Server output, Host, Platform, How to see it, Summary, Details, Debug output, What went wrong, Your setup, Release, Proposal, Repro, Crash report, Other notes, platform, Steps, App version, Idea, console output, Logs, Problem]
  claim: [they tested without extensions, they searched for duplicates, they have read the FAQ, they've read the docs, they are on the latest release, they're using a supported version,
    they agree to the code of conduct, they removed secrets from the logs, the bug is not a security issue, this is not a support question, I have searched existing issues, I read the contributing guide,
    they searched open and closed issues, they cleared their cache and restarted, they can reproduce it with the default config, it still happens on main, the issue isn't a duplicate,
    they checked the troubleshooting page first, they will answer follow-up questions, they disabled all mods, they ran `tool doctor`, their drivers are up to date, they tried the nightly build, I am willing to help]
  agreement: [agreeing to the code of conduct, accepting the terms, having read the docs, searching existing issues, willingness to contribute, reading the FAQ, the rules, testing on the latest version]
  willing: [whether they want to submit a PR, if they are willing to help, if they'd like to work on it, whether they can test a fix, if they searched for duplicates]
  advice: [read the FAQ, search existing issues first, try the beta first, check the wiki before filing, update to the latest release, be polite, write in English, search before posting, read the docs and the FAQ, upgrade first,
    'check https://example.org/status first', look at the troubleshooting guide, try safe mode, open one issue per bug]
  instruction: [remove secrets from their logs, use Discussions for questions, report vulnerabilities by email, disable their extensions and try again, run `tool doctor` before reporting, 'email security@example.org for security problems',
    clear the cache first, include only one problem per issue, keep it short, redact tokens, 'ask questions at https://example.org/forum', test with the default theme, make sure their drivers are current, add a thumbs-up instead of commenting]
  negative_imperative: [not to paste secrets, not to report security issues here, never to share their tokens, not to ping maintainers, not to upload private data or passwords]
  statement: [we support version 3 and later, only Linux and macOS are supported, 'we triage on Mondays, Wednesdays and Fridays', crashes and data loss get priority, vulnerabilities must be reported privately, 'bugs should be sent to security@example.org', the version field is mandatory, we do not add new backends, you should remove personal data, blank reports are not read, security issues go elsewhere, we only support the last two releases, this tracker is not for support, Windows 7 is no longer supported, maintainers are volunteers, replies may take a week, issues without logs will be closed,
    questions belong in Discussions, they should search first, 'the docs are at https://example.org/docs', version 1 is end of life, we don't accept feature requests for the old UI, logs may contain personal data, English is required,
    'we are a small team, so be patient', duplicates are closed and locked, a reproduction is required, screenshots help a lot, the log file is in `~/.cache/app`, pull requests are welcome]
  site: [Discord, Discord server, Slack, forum, docs, documentation, Matrix room, wiki, FAQ, Discussions, Stack Overflow tag, mailing list, support portal, security policy, community chat, help center, roadmap, status page, Telegram group, subreddit, Zulip, bug bounty page]
  purpose: [questions, support, help, usage questions, general discussion, security reports, feature ideas, support requests, billing problems, translations, chat, vulnerabilities, help and support, how-to questions]
  url: ['https://example.org/chat']
  label: [triage, needs-triage, bug, regression, enhancement, unconfirmed, needs triage, 'type:bug', kind/feature, '"help wanted"', '`status: new`', needs-repro, question, P2, good first issue, feature, docs, to-review, area/cli]
  user: ['@octocat', '@mona', '@hubot', octocat, monalisa, dev-one]
  prefix: ['[Bug]', '[Bug]:', '[BUG]', '"[Feature] "', '"bug: "', 'bug:', 'feat:', '`[FR]`', '[Feature Request]', '[RFC]:', '🐛', 'BUG:', '"Idea:"', 'Bug -']
  type: [library, command-line tool, CLI, CLI tool, desktop app, web app, mobile app, Android app, iOS app, Neovim plugin, VS Code extension, browser extension, game, server, Helm chart, GitHub Action, Python library, Rust crate, firmware,
    Terraform provider, documentation site, compiler, React component library, WordPress plugin, Docker image, terminal app, backend service, SDK, framework, website, Minecraft mod, Discord bot]
  kind: [bug, bug, bug, feature, feature, question, docs, documentation, performance, installation, task]
  kinds: [bugs, features, questions, tasks]
  unknown_kind: [security, new devices, translation, RFC, crash, plugin request, release, design]
  count: ['3', '4', '5', '6', three, four, five, six]
  example: ['1.2.3', '"v2.0.1"', Ubuntu 24.04, '`tool --version`', '"e.g. Firefox 140"', v0.9.0, Pixel 9]
  reason: [we need it for triage, nobody fills it in, it helps a lot, we can reproduce the problem, most bugs depend on it, it is rarely useful, people keep forgetting, we get too many duplicates, it's confusing,
    we don't use it, that's what we look at first, this is a library, we can sort them, it doesn't apply here, we always have to ask, it's easier to filter, we only support Linux, reporters don't know it]
  remark: [many users build from source, most people skip it, it is the same for everyone, we ask for it every time, that's where most bugs come from, it would save a round trip, the current one is vague, we use that everywhere, some users have none, they help a lot, it's just noise, we never look at it, nobody fills it in, it confuses people, we get too many duplicates, we always have to ask, most of our bugs depend on it, that's the first thing we check,
    it doesn't apply to us, people keep forgetting it, it saves us time, we get a lot of low-effort reports, it matters for triage, we don't use it, nobody reads it, it's important, we can't debug without it, it's redundant,
    many people don't know it, not everyone has one, we don't need it, that would help, we don't support it anymore, it's the most important thing, we only support Linux]
