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
	"scope|ship|deploy|publish|harden|speed|squash|undo|restore|skip|guard|cover|define|provide|unify|consolidate"

const (
	plan      = "plan|proposal|design|approach|approaches|outline|roadmap|rfc|strategy|breakdown|options|estimate"
	planVerbs = "write|draft|create|make|prepare|give|suggest|recommend|provide|produce|post|share|need|want"
	// What follows a verb, but not a noun of the same spelling.
	objects = article + "|it|them|me|us|how|what|why|whether|if|where|which|each|every|everything|any|out|@|://"
	fixIt   = "fix|add|update|remove|change|implement|correct|patch|address|apply|resolve|delete|make|open|push|commit|write|create"
)

// How clauses are joined and dressed.
var (
	conjunction = phrases("and|then|but|so|or|just|please|pls")
	freshOrder  = phrases(
		",|and then|also|please|pls|just|if", ",|and|or can|could|would|will you", "then|please|pls", ", and|but|so",
		"and "+fixIt+" "+"it|them|that|this|those|any|anything|whatever|what|accordingly|a|an", "and fix", ", fix|dont",
	)
	opensQuestion = phrases("how|why|what|whats|whether|where|which", "plan|proposal|design|approach|strategy to|for", "does")
	courtesy      = phrases(
		"please|pls|plz|kindly|hey|hi|hello|ok|okay|thanks|now|also|just|first|next|finally|then|and|so|but|only|quickly|briefly|"+
			"carefully|thoroughly|maybe|claude|lets|yes|instead|afterwards",
		"can|could|would|will you|u|someone|somebody", "mind", "do you mind", "are you able to", "be able to", "let us", "go ahead and?", "try to|and",
		"i|we want|need you to", "id|wed like|love you? to", "i|we would like|love you? to", "we|you should|must", "we|you need|have to", "need to",
		"feel free to", "help me|us? to?", "if so|not|needed|possible",
	)
	object       = phrases(objects)
	subordinator = phrases("that|which|who|when|where|whether|if|how|why|what|because|so|to|for|me")
	finiteVerb   = phrases(
		"is|isnt|are|arent|was|were|has|does|doesnt|wont|cannot|cant|should|shouldnt|must|needs|fails|failed|crashes|breaks|" +
			"broken|throws|hangs|shows|returns|loses|freezes|ignores|overflows|disappears|missing|not",
	)
)

// What asks for a change.
var (
	changeVerb = phrases(changeVerbs, "do it|that|this|so", "go for it", "take care of", "work on", "get rid of", "get ..4 passing|working|green",
		"fixing|adding|updating|removing|changing|renaming|implementing|making|writing|moving "+objects)
	suggestion = phrases(
		"why not", "could the|it|they|its", "should we|this|it|these ..1 "+fixIt+"|rename", "why dont we|you", "how|what about", "shouldnt", "any chance",
		"can|could|shall we|this|it|these|that ..1 "+changeVerbs+"|get|have", "can|could ..4 be fixed|added|removed|changed|updated|renamed|moved|made",
		"is|would it be? possible|ok|okay to "+fixIt+"|support|rename",
	)
	wish    = phrases("should|must", "needs to|a|an|fixing|updating", "would be nice|great|good|useful|helpful", "feature request")
	request = phrases("can|could|would|will you|u|we|someone")
)

// What asks for a plan.
var (
	planOrder = phrases(
		"plan "+objects+"|for|only|first", "plan $", "propose|brainstorm|sketch|architect", "outline|estimate "+objects, "design a|an|the|how|this",
		planVerbs+" me|us|up? a? step? by? ~4 "+plan+" $",
		planVerbs+" me|us|up? a? step? by? ~4 "+plan+" for|to|on|of|that|doc|document|first|before|only|with",
		"suggest|recommend|draft|produce ~3 architecture|solution", "research|explore|evaluate ~2 options|approaches|alternatives|ways",
		"i|we need|want a|an ~2 "+plan+" for|to", "come up with ~3 "+plan, "put together ~3 "+plan, "lay out", "think through|about", "scope this|it? out", "map out",
		"break ~3 down", "break|split this|it issue|epic|work? up? into ~1 tasks|steps|issues|subtasks|phases|tickets|milestones", "suggest how|ways",
		"tell|show me|us how you|youd|we", "explain|describe how you|we would|should", "explain|describe how youd",
	)
	planQuestion = phrases(
		"how would|should|might you|we", "what would it take", "what|whats is|would? be? the|a best|right|good|cleanest way|approach|strategy",
		"whats|what is? your|the plan", "what approach", "what are our|the options", "what steps",
	)
)

// What asks for a review.
var (
	reviewOrder = phrases(
		"review|audit|critique|proofread|assess|evaluate|inspect|triage "+objects+"|pr|pull|for|please|again|changes|code|latest|security|only",
		"review|audit|ptal|rereview|triage $", "re review", "code|security|pr review|audit $", "code|security|pr review|audit of|for|on|please|this|the", "take|have another|a second? look again", "take|have another look",
		"do|give|perform|run|provide|need|want|request ~4 review|audit|feedback", "look over", "quick|final|another review $", "quick|final|another review please|of", "go through ~2 pr|diff|changes|pull", "go over", "sanity|double check",
		"reviewing|auditing "+objects, "take|have a|another ~1 look at ~2 pr|diff|changes|change|patch|commit|commits|code|implementation|pull",
		"look at|through ~2 pr|diff|changes|patch|commit|commits|pull", "check ~3 pr|diff|changes|patch|commit|commits|pull",
		"check|scan ..5 for ~3 bugs|issues|problems|errors|vulnerabilities|races|leaks|conditions|regressions|mistakes",
		"look for ~3 bugs|issues|problems|vulnerabilities|races|leaks", "give ~2 a once over", "feedback on",
	)
	reviewQuestion = phrases(
		"any feedback|concerns|objections", "does|do ~3 look good|ok|okay|right|correct|fine", "is ~2 ready|safe|ok|good to merge",
		"what do you think of|about ~2 pr|diff|changes|change|patch|implementation|approach", "thoughts on ~2 pr|diff|changes|change|patch",
		"do you see any ~1 bugs|issues|problems", "anything wrong with",
	)
)

// What asks a question.
var (
	whWord         = phrases("what|whats|why|how|hows|where|wheres|when|which|who|whos|whose|whom")
	directQuestion = phrases("what|why|how|where|which|who is|are|does|do|did|can|was|happens", "what|which ~2 does|do|did|is|are", "how many|much|come", "whats|wheres the|this|that|a", "why $", "how to "+changeVerbs+"|run|get")
	auxiliary      = phrases("is|are|was|were|does|do|did|can|could|may|will|would|should|has|have|am|isnt|arent|doesnt|any|thoughts")
	plainQuestion  = phrases("is|are|does|do|any|why|what|how|thoughts|ideas|status|right")
	questionTag    = phrases("question|q|help ,", "question|clarification about|on|regarding", "question $")
	askOrder       = phrases(
		"explain|summarize|summarise|eli5|tldr|elaborate|explaining|summarizing", "tl dr", "describe|clarify|compare|analyze|analyse "+objects, "tell|remind me|us", "understand",
		"do you know|remember|think", "report back", "walk me|us through", "let me|us know", "show me|us", "point me", "list all|every|the|which", "find out? where|which|what|whether|who",
		"give me|us? a|an ~2 summary|overview|explanation|rundown|tour", "check|confirm|see whether|if",
		"i|im was|am? just? wondering|curious", "curious|wondering", "i wonder", "i dont understand",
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
	destination   = phrases("in|into|to|as the|our|a? code? readme|docs|documentation|changelog|docstring|@", "in|as a? code comment*")
)

func isDocument(file string) bool {
	ext := strings.ToLower(path.Ext(file))
	return ext == ".md" || ext == ".rst" || ext == ".txt"
}
