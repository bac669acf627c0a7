package sizing

// The words here say what is plainly read-only. No list says what is work: any
// other order is. See grammar.go.

const (
	plans    = "plan|proposal|design|approach|approaches|outline|roadmap|rfc|adr|strategy|breakdown|options|architecture"
	replies  = "summary|overview|explanation|rundown|guide|list|links|recommendation*|suggestions|ideas|opinion|thoughts|estimate|status"
	reviewed = "pr|mr|diff|changes|change|patch|commit|commits|pull|branch|implementation"
	faults   = "bugs|issues|problems|errors|vulnerabilities|leaks|regressions|mistakes|secrets|holes|flaws|cases|risks"
	whWords  = "what|whats|why|how|hows|where|wheres|when|which|who|whos|whose|whether"
)

var (
	planOrder = phrases(
		"plan "+objects+"|for|only|first", "plan $", "propose|brainstorm", "outline the|a|an|your", "outline|sketch|map|scope|lay it|this? out",
		"outline|tell|show|explain|describe me|us? how youd|we", "outline|tell|show|explain|describe me|us? how you would",
		"write|draft|create|make|prepare|give|suggest|provide|devise|design|research|investigate|tell me|us|up? a? step? by? ~4 "+
			plans+" for|on|of|from|doc|document|first|before|only",
		"write|draft|create|make|prepare|give|suggest|provide|tell me|us|up? a? step? by? ~4 "+plans+" $",
		"write|draft|create|make|prepare|give|suggest|provide me|us|up? a? step? by? ~4 plan|proposal|approach|approaches|strategy to",
		"i|we|id|wed would? need|want|like a|an ~2 "+plans+" for|to|of",
		"come|put|work|figure up|together|out with? ~3 "+plans, "think through|about", "suggest how|ways", "list the? steps",
		"break ~3 down", "break|split this|it issue? up? into ~1 tasks|steps|issues|subtasks|phases", "estimate the|this|it|effort",
	)
	planQuestion = phrases(
		"how would|should|might you|we", "how should i", "what would it take", "whats|what is? your|the plan", "what are our|the options",
		"what|whats is|would? be? the|a best|right|good way|approach|strategy", "what would the steps",
	)
	planTag = phrases("plan|planning|rfc|spike only? ,")

	reviewOrder = phrases(
		"review|rereview|reviewing|audit|critique|proofread|assess|inspect|vet|triage "+objects+"|pr|pull|for|please|pls|again|changes|"+
			"code|latest|only|request",
		"review|rereview|reviewing|audit|ptal $", "review|audit ~3 in|of|for|across", "code|security|pr|quick|final|another|full review|audit",
		"do|give|perform|run|provide ~4 review|audit|feedback", "i|we|id|wed would? need|want|like|appreciate ~3 review|feedback",
		"requesting|ready for? review",
		"take|have another look", "give ~2 a ~1 look", "do a ~1 pass over ~1 "+reviewed,
		"look|go it|this? over", "sanity|double check", "check|verify|evaluate these|this|those|my|our",
		"check|verify|evaluate|analyze|analyse ~3 "+reviewed, "look|go|read at|through ~2 "+reviewed, "take|taking|have a ~1 look at ~2 "+reviewed,
		"check|scan|look ..5 for ~3 "+faults, "find|spot|identify|flag ~3 "+faults,
	)
	reviewQuestion = phrases(
		"any feedback|concerns|objections", "anything i|we should|missed",
		"any problems|issues|bugs with|in ~1 "+reviewed, "do you see any ~1 "+faults,
		"does|do ~3 look good|ok|okay|right|correct|fine", "how does|do ~2 look $", "is ~2 ready|safe|ok|good to merge",
		"is|are ~1 "+reviewed+" ready|correct|safe|ok|okay|good", "should|can i|we approve", "did|have i|we miss|missed anything",
		"what do you think of|about ~2 approach|"+reviewed, "can|could i|we get a|another ~1 review", "what could|can be improved",
	)

	askOrder = phrases(
		"explain|explaining|summarize|summarise|eli5|tldr|elaborate|advise|recommend|suggest|understand|wdyt|thoughts|say|research", "tl dr",
		"describe|clarify|compare|analyze|analyse|answer|list|locate|identify|understanding "+objects, "answer|comment $", "report|find|link|determine",
		"tell|remind|walk|show|point|teach|notify me|us", "let me|us know "+whWords+"|your", "comment on", "outline how to",
		"give|provide me|us? a? step? by? ~3 "+replies, "look up|for", "search for",
		"check|confirm|verify|see|know|trace|count|estimate "+whWords+"|if",
		"i|im was|am? just? wonder|wondering|curious|confused", "curious|wondering", "i dont understand|get", "not sure "+whWords+"|if",
	)
	questionTag = phrases("question|q|help ,", "question|clarification about|on|regarding", "question $", "usage|docs|general question $")

	// These orders say where to look or how to reply, and so ask for nothing by themselves.
	guidance = phrases(
		"look|see|read|note|refer|consider|assume|remember|imagine|focus|ignore|investigate|diagnose|think|wait|be|pay|include", "figure|work|point out",
		"take|have a ~1 look", "go through", "check the|for|against", "keep in mind", "let me|us know", "correct me", "flag|highlight "+objects,
		"use|add|include|provide|write|put|leave|post ..3 bullet|bullets|diagram|findings|answer|response|reply|inline", "leave|post comments",
		"make|keep ~2 short|brief|concise|terse", "use simple|plain language|words|english", "makes sense",
	)
	// What turns words into work: a place to put them, a time to act on them, or something to try.
	doing = phrases(
		"describe|clarify|explain|list|summarize|summarise|outline|write|draft|create|make|add|put|include ..12 in|into|to|as the|our|a|an? ~1 "+
			"readme|docs|documentation|changelog|docstring|manual|man|wiki|message|tooltip|output|ui",
		"describe|clarify|explain ..12 in|as a? code? comment|comments", "check|confirm|show ..12 before|when|whenever",
		"analyze|analyse ..12 with|using|by", "see|check what you can", "see|check if|whether you can "+changeVerbs, "find $",
		// These verbs also name what a program does.
		"say|show|list|answer|report|link|determine ..12 instead|rather", "link the|a|each|every ~3 to", "report ~3 to ^",
		"propose|suggest ..12 in|as a|an pr|pull|commit",
		"find a way|fix|solution|workaround", "include it|them|this|that",
	)
	intoFile = phrases("describe|clarify|explain|list|summarize|summarise|outline|write|draft|create|make ..12 in|into|to the? @")

	// These are worded as questions, and ask for a change.
	suggestion = phrases(
		"why not "+changeVerbs, "why not $", "can|could|would|will you $",
		"why dont we|you", "how about", "what if we|you", "shouldnt", "any chance", "could the|it|they|its", "can|could|shall we",
		"should|can|could we|this|it|these|that ..1 "+changeVerbs, "can|could ..4 be fixed|added|removed|changed|updated|renamed|moved|made",
		"is|would it be? possible for? you? to", "is there a|any way|chance you|we", "do you want to",
	)
	wish = phrases(
		"should|must|supposed", "need|needs|want|wants to|a|an|the|this|these|it|fixing|updating|more", "id|wed like|prefer|rather",
		"would be nice|great|good|useful|helpful|ideal|better", "feature request", "make sure", "ensure",
	)
	ourNeed = phrases("we should|must|need|have|want|can|could", "need to")
	ownPlan = phrases("i should|must", "i just? need|want to", "id like to", "i dont")
	hedge   = phrases(whWords + "|if|which|would|might|no|not|dont")

	// Questions without their mark, and marks without a question.
	directQuestion = phrases(
		"what|why|how|where|who is|are|does|do|did|can|was|would|happens|many|much|come", "what|which ~2 does|do|did", "why $",
		"whats|wheres the|this|that|a|left|wrong|next|going|happening|causing", "how to "+changeVerbs,
	)
	inversion   = phrases("is|are|was|does|did|has|will|should this|that|it|there|these|the|i", "do|did|have|are we|you|i")
	tagQuestion = phrases("makes sense", "ok|okay|right $")
)

// What forbids a change.
var (
	holdOff = phrases(
		"dont|not|no ..4 code|coding|implement|implementation|changes|anything|it yet", "no code|implementation for? now? $",
		"before writing|changing|touching|implementing any|anything", "plan|planning|design|proposal only", "just|only a|the? plan $",
		"dont|not implement|code it|this|anything? $",
	)
	handsOff = phrases(
		"dont|not change|modify|edit|touch|write|fix|push|commit any|the? code|anything|files|it $",
		"dont|not|without make|making|push|commit any? code? changes|edits $", "no code changes $", "no need to change|fix",
		"no code? change|changes|edits|fix needed|necessary|required|please|wanted", "just curious|asking|wondering",
		"without changing|modifying|editing|touching|writing any? code|anything|files $",
	)
	carryOut = phrases("implement|build|apply|execute|do|fix it|this|that|them|the", "open|create a|an? pr|pull", "go ahead")
)
