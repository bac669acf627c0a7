package sizing

const (
	// A largeThing is a big job to remake; a wholeThing is one if it is called whole.
	largeThing = "codebase|app|application|project|monorepo|monolith|frontend|backend|stack|product|platform|website|compiler|architecture"
	wholeThing = largeThing + "|repo|repository|ui|site|server|client|service|library|engine|system|api|cli|sdk|game|suite|layer|" +
		"infrastructure|core|thing|code|database|panel|dashboard|console|pipeline|flow|framework|sdks|storefront"
	manyThings = "services|microservices|modules|packages|components|pages|screens|endpoints|apis|apps|sdks|tables|models|views|" +
		"controllers|tests|platforms|clients"
	everyThing = "service|microservice|module|package|component|page|screen|endpoint|client|table|model"
	products   = "app|application|platform|website|site|system|engine|suite|clone|marketplace|portal|compiler|cms|crm|erp|game|" +
		"network|tool|assistant|store|shop|saas|backend|frontend|product|ide|database|framework"

	remake = bigVerbs + "|rewriting|migrating|porting|converting|redesigning|rebuilding|refactor|convert|translate|architect|redo|reengineer"
	remade = "rewritten|ported|migrated|converted|redesigned|rebuilt|refactored|reworked|overhauled|redone|modernized|modernised"
	build  = "build|create|implement|develop|write|make"
	toEnd  = "to|in|from|into|with|using|as|and|for|onto|off"

	// To leave one of these for another is to remake what stands on it.
	foundations = "rust|go|golang|typescript|javascript|python|java|kotlin|swift|swiftui|c|zig|ruby|php|elixir|scala|perl|react|svelte|vue|" +
		"angular|angularjs|ember|jquery|flutter|django|rails|flask|fastapi|laravel|spring|phoenix|express|postgres|postgresql|mysql|" +
		"mongodb|mongo|oracle|dynamodb|firebase|aws|azure|gcp|heroku|kubernetes|microservices|graphql|grpc|rest"
)

// What remakes or builds a whole system, at the start of a clause.
var (
	remakesWhole = phrases(
		remake+"|replace|move|switch|swap|upgrade|transform the|our|this|my? entire|whole ~2 "+wholeThing,
		remake+" all of ~3 "+toEnd, remake+" all of ~3 $", remake+" everything "+toEnd, remake+" everything $",
		"move|switch|upgrade all|every ~3 services|service|microservices|apps from|to", "move|switch everything ..3 to ^|"+foundations,
		remake+" all|every ~3 "+manyThings+"|"+everyThing, "complete|full|total ~1 rewrite|redesign|overhaul|rebuild",
		"complete|full migration ..3 to", "ground up rewrite|redesign|rebuild", "completely|fully "+bigVerbs+" ~3 "+wholeThing,
		remake+"|"+build+" ~5 "+wholeThing+"|"+products+" from scratch", remake+" ~4 from the ground up",
		"split|break|decompose|turn up? ~2 monolith|backend|app|application ..1 into ~2 services",
		"split|break|decompose|turn|extract ..8 into ~2 microservices",
		"add|implement|build ~3 across all|every the|our? services|service|microservices|platforms|apps",
		"get|bring the|our entire|whole ~1 "+largeThing+" to", "replatform", "split|break|decompose up|apart? ~2 monolith",
		build+" a|an complete|full|entire|whole|fully ~4 "+products+" $",
		build+" a|an complete|full|entire|whole|fully ~4 "+products+" with|for|that|including|and|in|using",
		"build|create|develop a|an? new? native? mobile|ios|android|desktop ..2 app|apps|application|version $",
		"build|create|develop a|an? new? native? mobile|ios|android|desktop ..2 app|apps|application|version for|of|with|that",
		"build|create|develop a|an? native? ios|android and ios|android app|apps|client|clients",
		remake+"|replace ..6 across|throughout|in all|every|the|our entire|whole? "+manyThings+"|service",
		bigVerbs+"|replace ..6 across|throughout|in the|our entire|whole "+largeThing,
		"internationalize|internationalise|localize|localise|document|secure|harden the|our entire|whole ~1 "+largeThing,
		"make the|our entire|whole ~1 "+largeThing+" ~2 $",
		"build|implement out? the|our entire|whole ~1 "+largeThing+"|spec|api|ui $", remake+" all # ~2 files to",
		"add|implement ~3 across|throughout the|our entire|whole platform|product|stack",
		"add|write ~2 tests|types|coverage|documentation|annotations for|to|across the|our entire|whole ~1 "+largeThing,
		"add|write ~2 tests|coverage for|to all|every the|our? "+manyThings+"|"+everyThing,
		"fix|resolve|implement all|every ~3 across|throughout|in the|our entire|whole "+largeThing,
		"implement|build everything|all ..3 roadmap|backlog", "fix|resolve|close all|every the? open issues|issue|bugs|bug $",
		"build|create|design|implement|write ~4 engine|framework|"+largeThing+" to replace",
	)
	// These do not say "whole", so a change of tooling does not count.
	remakesLarge = phrases(
		remake+"|replace the|our|this|my ~1 "+largeThing+" "+toEnd, bigVerbs+" the|our|this|my? ~1 "+largeThing+" $",
		"rewrite|reimplement|port|migrate|convert|rebuild the|our|this|my ~2 "+wholeThing+" from? ~1 in|to|on ^|"+foundations,
		"rewrite|reimplement it|project|app? in ~1 #? $", "migrate|move|switch|upgrade from angularjs to",
		"migrate|move|switch from "+foundations+" to ^ ^? #? $", "migrate|move|switch from "+foundations+" ~1 to "+foundations+" #? everywhere? $",
		remake+"|replace the|our|this ~1 orm|framework|database|runtime ..3 across|throughout the|our "+largeThing,
		"migrate|move|switch the|our database|backend|frontend from ~2 to", "rearchitect ~3 "+wholeThing,
	)
	tooling = phrases(
		"pnpm|yarn|npm|bun|uv|poetry|ruff|eslint|biome|prettier|vite",
		"gradle|cmake|ci|flag|flags|toolchain|logger|org|organization|folder|directory", "in place|full|part|parallel|order|english",
	)
	// "Rebuild the whole app when a file changes" describes behaviour.
	condition = phrases("when|whenever|if|unless|after", "on every|each|startup|save")
	// These may stand anywhere in a sentence.
	wantsRemade = phrases(
		"want|need|like|get the|our entire|whole ~2 "+wholeThing+" to? be? "+remade,
		"entire|whole ~2 "+wholeThing+" needs|should|must|has to? be "+remade,
		"entire|whole ~2 "+wholeThing+" needs a|an? ~1 rewrite|redesign|overhaul|rewriting|porting|migrating",
	)
	product = phrases(
		build+" a|an|our full|complete ~3 with|including", build+" a|an|our ~5 "+products+" with|including",
		"turn|transform ~3 into a|an ~3 "+products+" with|including", build+" a|an|our ~3 "+products+" for ~3 with|including",
	)
)

// What makes one large deliverable among several.
var (
	remakeVerb = phrases(remake, "replace|move|switch")
	bigVerb    = phrases(bigVerbs)
	buildVerb  = phrases("add|build|create|implement|introduce|develop|integrate|ship|launch|support", "set up", "we need|want")
	component  = phrases(
		wholeThing+"|"+manyThings+"|"+systems+"|parser|scheduler|checker|generator|renderer|runtime|orm|storage|auth|hosting|"+
			"customers|users|data|admin",
		"database schema",
	)
	heavyObject = phrases(
		systems+"|auth|saml|notifications|analytics|reporting|search|chat|subscriptions|invoicing|kubernetes|graphql|"+
			"messaging|collaboration|encryption|moderation|checkout|cms|crm|operator|cli|compiler|replication|permissions",
		"admin|web panel|ui|area|interface", "mobile|desktop|ios|android|native app|apps|client|clients",
		"offline mode|sync|support", "social|oauth login", "multi tenant", "audit log|logs|logging", "user accounts|management|profiles",
		"real time sync?", "end to end encryption", "rest|public|graphql|plugin api", "windows|macos|android|ios|rtl support",
	)
	preposition = phrases("to|in|on|for|of|from|when|with|into|everywhere|across")
)

// What an epic says of itself.
var (
	epicTitle = phrases("epic|umbrella|roadmap|initiative ,", "tracking|umbrella|meta issue|bug", "metabug")
	// These also name parts of products, as in "Tracking: the pixel is blocked".
	looseEpicTitle = phrases("meta|tracking|tracker ,")
	epicTag        = phrases(", epic|meta|umbrella|tracking|tracker $")
	longHaul       = phrases(
		"span|spans|take|takes|need|needs|require|requires several|multiple|many prs|sprints|releases|milestones",
		"multi week|month|quarter|sprint effort|project|initiative", "this is a large|big|huge|major effort|undertaking|project|initiative",
	)
	numberedStep = phrases("step|task # ,")
	period       = phrases("week|month|sprint|milestone #")
)
