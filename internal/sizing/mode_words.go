package sizing

import (
	"path"
	"strings"
)

const changeVerbs = "add|fix|implement|create|update|change|remove|delete|drop|rename|refactor|rewrite|move|make|write|build|" +
	"replace|bump|upgrade|downgrade|migrate|port|convert|support|enable|disable|allow|handle|use|set|switch|extract|split|" +
	"merge|rebase|revert|resolve|address|apply|correct|clean|cleanup|improve|optimize|optimise|simplify|document|introduce|" +
	"integrate|install|configure|wire|expose|extend|patch|repair|commit|push|open|format|reformat|sort|translate|generate|" +
	"regenerate|deprecate|prevent|ensure|stop|avoid|reduce|increase|raise|lower|adjust|tweak|modify|edit|insert|wrap|inline|" +
	"redesign|rework|rebuild|reimplement|overhaul|restructure|reorganize|reorganise|modernize|modernise|finish|complete|" +
	"proceed|continue|debug|solve|tidy|polish|put|turn|swap|pin|hide|validate|cache|return|throw|backport|develop|adopt|" +
	"scope|ship|deploy|publish|harden|speed|squash|undo|restore|skip|guard|cover|define|provide|unify|consolidate|exclude|" +
	"normalize|normalise|sanitize|escape|strip|trim|truncate|align|reorder|reword|rephrase|dedupe|deduplicate|eliminate|" +
	"enforce|preserve|persist|reject|accept|respect|honor|honour|emit|redirect|reuse|shorten|silence|suppress|redo|amend"

const (
	plan      = "plan|proposal|design|approach|approaches|outline|roadmap|rfc|adr|strategy|breakdown|options|estimate"
	planVerbs = "write|draft|create|make|prepare|give|suggest|recommend|provide|produce|post|share|need|want|devise|formulate|develop"
	// What follows a verb, but not a noun of the same spelling.
	objects = article + "|it|them|me|us|how|what|why|whether|if|where|which|each|every|everything|any|out|@|://"
	// What a review looks at, and what it looks for.
	reviewed = "pr|mr|diff|changes|change|patch|commit|commits|pull|branch|implementation"
	faults   = "bugs|issues|problems|errors|vulnerabilities|races|leaks|conditions|regressions|mistakes|secrets|holes|flaws|cases|smells|risks"
	fixIt    = "fix|add|update|remove|change|implement|correct|patch|address|apply|resolve|delete|make|open|push|commit|write|create"
)

// How clauses are joined and dressed.
var (
	conjunction = phrases("and|then|but|so|or|just|please|pls")
	freshOrder  = phrases(
		",|and then|also|please|pls|just|if", ",|and|or can|could|would|will you", "then|please|pls", ", and|but|so",
		"and "+fixIt+" "+"it|them|that|this|those|any|anything|whatever|what|accordingly|a|an", "and fix", ", fix|dont",
	)
	opensQuestion = phrases("how|why|what|whats|whether|where|which", "plan|proposal|design|approach|strategy to|for", "does")
	ourNeed       = phrases("we should|must|need|have|want", "need to")
	courtesy      = phrases(
		"please|pls|plz|kindly|hey|hi|hello|ok|okay|thanks|now|also|just|first|next|finally|then",
		"and|so|but|only|quickly|briefly|carefully|thoroughly|critically|closely|simply|really|maybe|claude|lets|yes|instead|afterwards",
		"can|could|would|will you|u|someone|somebody", "mind", "do you mind", "are you able to", "be able to", "let us",
		"go ahead and?", "try to|and", "i|we want|need you to", "id|wed like|love you? to", "i|we would like|love you? to",
		"we|you should|must", "we|you need|have|want to", "need to|help", "im|were trying to", "i need help", "feel free to",
		"help me|us? to?", "if so|not|needed|possible", "id|wed appreciate it? if", "you could", "i|we would appreciate it? if",
		"do you think you can|could", "i was? wondering if you could|can",
	)
	object       = phrases(objects)
	subordinator = phrases("that|which|who|when|where|whether|if|how|why|what|because|so|to|for|me")
	finiteVerb   = phrases(
		"is|isnt|are|arent|was|were|has|does|doesnt|wont|cannot|cant|should|shouldnt|must|needs|fails|failed|crashes|breaks|"+
			"broken|throws|hangs|shows|returns|loses|freezes|ignores|overflows|disappears|missing|not",
		"need to", "would be",
	)
)

// What asks for a change.
var (
	changeVerb = phrases(
		changeVerbs, "do it|that|this|so", "go for it", "take care of", "work on", "get rid of", "get ..4 passing|working|green",
		"fixing|adding|updating|removing|changing|renaming|implementing|making|writing|moving "+objects,
	)
	suggestion = phrases(
		"why not "+changeVerbs+"|just", "could the|it|they|its", "should we|this|it|these ..1 "+fixIt+"|rename", "why dont we|you",
		"how|what about", "shouldnt", "any chance", "can|could|shall we|this|it|these|that ..1 "+changeVerbs+"|get|have",
		"can|could ..4 be fixed|added|removed|changed|updated|renamed|moved|made",
		"is|would it be? possible|ok|okay to "+fixIt+"|support|rename|get|have|expose|allow",
	)
	delegation = phrases(
		"you can|could|to|please ~1 "+changeVerbs+"|take|look|do", "you want|like|care|able|willing|happy to", "you up for",
	)
	// These may as well say how to review or plan.
	guidance = phrases("ensure|use|skip|avoid|provide|cover|stop|put|return|format|sort|define|continue|proceed", "make sure|certain")
	wish     = phrases("should|must", "needs to|a|an|fixing|updating", "would be nice|great|good|useful|helpful", "feature request")
	carryOut = phrases(
		"implement|build|apply|execute|code|do|fix it|this|that|them|these",
		"implement|build|apply|execute the plan|design|proposal|changes", "then|and implement|build|apply|fix",
		"open|create a|an? pr|pull", "go ahead",
	)
	artwork = phrases("design ~3 logo|icon|icons|banner|illustration|favicon")
	please  = phrases("please|pls")
	request = phrases("can|could|would|will you|u|we|someone")
)

// What looks like an order or a wish, and is none.
var (
	aboutReply = phrases(
		"use|add|provide|write|put|format|make|leave|post ..3 bullet|bullets|diagram|diagrams|findings|answer|response|reply|inline",
		"make|keep it short|brief|concise", "use simple|plain language|words|english", "cover what|how|why|which|where",
	)
	featureName = phrases(
		"review|audit|plan|design|outline|estimate|compare button|page|screen|queue|log|logs|trail|tab|panel|form|view|dialog|modal|" +
			"comments|emails|status|flow|workflow|bot|step|mode|count|system|tokens|limits|selector|picker|field|widget|app|apps",
	)
	// "Check if the file exists before saving" is what the program should do.
	behaviour  = phrases("check|confirm|show ..12 before|when|whenever")
	ownRemark  = phrases("i|im|ive")
	permission = phrases("can|could|may we|i use this|it|that in|with|for|on|without|commercially")
)

// What asks for a plan.
var (
	planOrder = phrases(
		"plan "+objects+"|for|only|first", "plan $", "propose|brainstorm|sketch|architect", "outline "+objects,
		"estimate the|this|it|effort", "estimate how long|much", "design a|an|the|how|this",
		planVerbs+" me|us|up? a? step? by? ~4 "+plan+" $",
		planVerbs+" me|us|up? a? step? by? ~4 "+plan+" for|to|on|of|from|that|doc|document|first|before|only|with|covering|about",
		planVerbs+" a|an technical|tech|design|functional spec|specification", // a spec alone may be a test
		"suggest|recommend|draft|produce ~3 architecture|solution",
		"research|explore|evaluate|investigate|compare|weigh ~2 options|approaches|alternatives|ways",
		"tell|show|give me|us your approach|plan", "list|describe|lay the? steps needed|required|to", "spec this|it? out",
		"i|we|id|wed would? need|want|like a|an ~2 "+plan+" for|to", "recommend a|an ~2 library|tool|way|framework",
		"come up with ~3 "+plan, "work|figure out a|an|the ~2 "+plan, "put together ~3 "+plan, "lay out", "think through|about",
		"scope this|it? out", "map out", "break ~3 down",
		"break|split this|it issue|epic|work? up? into ~1 tasks|steps|issues|subtasks|phases|tickets|milestones", "suggest how|ways",
		"tell|show me|us how you|youd|we", "explain|describe how you|we would|should", "explain|describe how youd",
	)
	designing    = phrases("design")
	planTag      = phrases("plan|planning|rfc|spike ,", "plan only ,")
	planQuestion = phrases(
		"how would|should|might you|we", "how should i|this be? implement|implemented|approach|design|structure|tackle",
		"what would it take", "what|whats is|would? be? the|a best|right|good|cleanest way|approach|strategy",
		"whats|what is? your|the plan", "what approach", "what would|do you recommend|suggest|propose", "what would|are the steps",
		"what are our|the options", "what steps",
	)
)

// What asks for a review.
var (
	reviewOrder = phrases(
		"review|audit|critique|proofread|assess|evaluate|inspect|triage "+objects+"|pr|pull|for|please|again|changes|code|"+
			"latest|security|only",
		"review|audit ~3 in|of|for|across", "review request", "do a|another ~1 pass over|on", "read through|over ~2 "+reviewed,
		"vet "+objects, "requesting|needs a? review", "ready for review", "reviewing $",
		"id|wed like|love|appreciate ~3 review|feedback", "i|we would? like|need|want ~3 review|feedback", "second pair|set of eyes",
		"look this|it over", "check my|our work|code|logic|math", "review|audit|ptal|rereview|triage $",
		"code|security|pr review|audit $", "code|security|pr review|audit of|for|on|please|this|the",
		"take|have another|a second? look again", "take|have another look",
		"do|give|perform|run|provide|need|want|request ~4 review|audit|feedback", "look over",
		"quick|final|another|full|thorough|deep review $", "quick|final|another|full|thorough|deep review please|of",
		"go through ~2 pr|diff|changes|pull", "go over", "sanity|double check", "reviewing|auditing "+objects,
		"take|taking|have|having a|another ~1 look at ~2 code|"+reviewed, "look at|through ~2 "+reviewed, "check ~3 "+reviewed,
		"give ~2 a|another ~1 look|read|pass", "check|scan|examine ..5 for ~3 "+faults,
		"find|spot|identify|flag|see ~3 "+faults+" ..4 "+reviewed, "look for ~3 "+faults, "give ~2 a once over", "feedback on",
	)
	reviewQuestion = phrases(
		"any feedback|concerns|objections", "any problems|issues|bugs with|in ~1 "+reviewed,
		"does|do ~3 look good|ok|okay|right|correct|fine", "is ~2 ready|safe|ok|good to merge",
		"what do you think of|about ~2 pr|diff|changes|change|patch|implementation|approach",
		"thoughts on ~2 pr|diff|changes|change|patch", "do you see any ~1 bugs|issues|problems", "anything wrong with",
		"how does|do ~2 look $", "anything i|we should|missed", "did|have i|we miss|missed anything|something",
		"is|are ~1 "+reviewed+" ready|correct|safe|ok|okay|good|sound", "can|could|may i|we get|have a|another ~1 review",
		"what could|can be improved|better",
	)
)

// What asks a question.
var (
	whWord         = phrases("what|whats|why|how|hows|where|wheres|when|which|who|whos|whose|whom")
	directQuestion = phrases(
		"what|why|how|where|which|who is|are|does|do|did|can|was|happens", "what|which ~2 does|do|did|is|are", "how many|much|come",
		"whats|wheres the|this|that|a|left|wrong|next|going|happening|causing", "why $", "how to "+changeVerbs+"|run|get",
	)
	auxiliary = phrases("is|are|was|were|does|do|did|can|could|may|will|would|should|has|have|am|isnt|arent|doesnt|any|thoughts")
	// A question without its mark.
	inversion     = phrases("is|are|was|does|did|has|will this|that|it|there|these|the", "do|did|have|are we|you")
	plainQuestion = phrases("is|are|does|do|any|why|what|how|thoughts|ideas|status|right")
	questionTag   = phrases(
		"question|q|help ,", "question|clarification about|on|regarding", "question $",
		"usage|docs|general|design|api|licence|license|newbie|beginner|quick|a question $",
	)
	askOrder = phrases(
		"explain|summarize|summarise|eli5|tldr|elaborate|explaining|summarizing", "tl dr",
		"describe|clarify|compare|analyze|analyse "+objects, "tell|remind me|us", "understand", "do you know|remember|think",
		"report back", "walk me|us through", "let me|us know", "show me|us", "point me", "list all|every|the|which",
		"find out? where|which|what|whether|who", "give me|us? a|an ~2 summary|overview|explanation|rundown|tour",
		"check|confirm|see whether|if", "i|im was|am? just? wondering|curious", "curious|wondering", "i wonder",
		"know how|why|what|where|which|whether|if", "im|i am? confused|unsure|unclear about|by|why|how|whether",
		"i dont|cant understand|get|see why|how|what", "i dont understand", "understanding "+objects,
		"not|im not? sure how|why|what|where|which|whether|if", "locate "+objects, "look up", "confirm this|that|it",
		"provide|write a|an ~2 summary|overview|explanation of", "find a|the ~2 that|which|where", "wdyt",
		"trace|identify|count|determine how|which|where|what|why", "find|list all|every? the? usages|uses|callers|references|places",
		"estimate how many",
	)
)

// What forbids a change.
var (
	holdOff = phrases(
		"dont|not|no ..4 code|coding|implement|implementation|changes|anything|it yet",
		"before writing|changing|touching|implementing any|anything", "plan|planning|design|proposal only", "just|only a|the? plan $",
		"dont implement|code it|this|anything? $", "do not implement|code it|this|anything? $",
	)
	handsOff = phrases(
		"dont|not change|modify|edit|touch|write|fix|push|commit any|the? code|anything|files|it $",
		"dont|not make|push|commit any? code? changes|edits $", "no code? change|changes|edits|fix needed|necessary|required|please|wanted",
		"no code changes $", "without changing|modifying|editing|touching|writing any? code|anything|files $",
		"just curious|asking|wondering", "no need to change|fix",
	)
	investigation = phrases("investigate|diagnose", "look into")
	writingVerb   = phrases("write|draft|create|make|prepare|produce|describe|clarify|explain|list|summarize|summarise|outline")
	destination   = phrases(
		"in|into|to|as the|our|a? code? readme|docs|documentation|changelog|docstring|manual|man|guide|wiki|@",
		"in|as a? code comment*", "in|into the|a|an ~1 message|tooltip|output|ui",
	)
)

func isDocument(file string) bool {
	ext := strings.ToLower(path.Ext(file))
	return ext == ".md" || ext == ".rst" || ext == ".txt"
}
