package sizing

import (
	"slices"
	"strings"
	"unicode"
)

// A few words of Spanish, Portuguese, French, Italian, German, Dutch, Polish and
// Russian. What they miss is taken as a change.
var (
	foreignChange = phrases(
		"arregla|arreglar|arreglarlo|arréglalo|corrige|corrígelo|corregir",
		"corregirlo|añade|añadir|agrega|agregar|implementa|implementar",
		"cambia|cambiar|elimina|eliminar|actualiza|actualizar|corrija",
		"corrigir|conserte|consertar|adicione|adicionar|implemente|atualize|atualizar",
		"corriger|corrigez|ajoute|ajouter|ajoutez|implémente|implémenter|supprime|supprimer|répare|réparer",
		"correggi|correggere|aggiungi|aggiungere|implementare|rimuovi|napraw|popraw|dodaj|repareer|voeg",
		"behebe|beheben|korrigiere|korrigieren|füge|hinzufügen|implementiere",
		"implementieren|ändere|ändern|entferne|entfernen|repariere|reparieren",
		"исправь|исправьте|исправить|добавь|добавьте|добавить|реализуй|реализовать|удали|почини|обнови",
	)
	foreignPlan = phrases(
		"propón|proponha|planifica|planeje|planifie|proponi|entwirf|спланируй|предложи|план",
		"haz|crea|escribe|faça|crie|fais|écris|propose|erstelle|schreibe|mach un|um|einen plan|plano",
	)
	foreignReview = phrases(
		"revisa|revisar|relis|relire|relisez|revisiona|prüfe|überprüfe|prüfen|überprüfen|reviewen|przejrzyj|проверь|проверьте|ревью",
		"una|uma|une revisión|revisão|revue|relecture|revisione",
	)
	foreignAsk = phrases(
		"explica|explícame|explicar|explicarme|explique|expliquer|expliquez|spiega|spiegami|spiegare|erkläre|erklären|uitleggen|wyjaśnij",
		"объясни|объясните|объяснить|расскажи",
	)
	foreignRequest = phrases(
		"puedes|podrías|podría|podéis|pode|podes|poderia|peux|pouvez",
		"pourrais|pourriez|puoi|potresti|kannst|könntest|könnt|könnten|können|kun",
		"możesz|mógłbyś|можешь|можете|можно|posible|possível|possibile|möglich",
	)
	foreignWh = phrases(
		"qué|cómo|dónde|cuál|cuáles|cuándo|quién|cuántos|como|onde|qual",
		"quais|quando|pourquoi|quel|quelle|quels|où|quest|combien|perché|cosa|quale",
		"warum|wieso|weshalb|wie|wo|wann|welche|welcher|welches|wofür|wozu|waarom|hoe|waar|wat|welke|dlaczego|jak|gdzie",
		"por|para|o|pra qué|que|quê", "que fait|hace|faz|signifie", "à quoi", "comment fonctionne|marche|est|faire",
		"come funziona|si|mai|posso", "was macht|ist|bedeutet|passiert|sind", "почему|зачем|как|что|где|какой|какие|когда",
		"для чего",
	)
	foreignYesNo = phrases("es|está|están|hay|existe|é|há|est|esiste|gibt|ist|sind|wird|czy|есть")
)

// Chinese and Japanese put no spaces between words, and Korean joins endings to
// them, so these are looked for within a run of text.
var (
	eastAsianChange = substrings("修复 修正 修改 添加 增加 请实现 删除 重构 改成 追加 実装して 直して 削除 変更して 수정 추가 구현해 고쳐 삭제")
	eastAsianPlan   = substrings("制定计划 设计方案 实现方案 给出方案 不要写代码 計画を 設計案 계획을")
	eastAsianReview = substrings("审查 评审 审核 我review 请review レビューして 指摘して レビューお願い レビューをお願い 리뷰해 검토해")
	eastAsianAsk    = substrings("为什么 是什么 做什么 解释 なぜ どうして 説明して 教えて 何ですか 설명해 무엇")
	eastAsianWh     = substrings("什么 怎么 如何 哪 为何 是否 是不是 有没有 何 どこ どう どの いつ 왜 어떻게 어디 뭐 무슨")
	eastAsianPlease = substrings("帮 请 能 可以 ください もらえ くれ いただ 주세요 줘 줄")

	eastAsianWhole  = substrings("整个 全体 전체")
	eastAsianRemake = substrings("重写 重构 迁移 書き直 書き換 移行 재작성 마이그레이션")
)

func substrings(list string) func(string) bool {
	parts := strings.Fields(list)
	return func(run string) bool {
		return run != "" && slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(run, part) })
	}
}

// foreignIntent reads a sentence in another language, if it has a known word.
func foreignIntent(s sentence) intent {
	run := eastAsianRun(s)
	switch {
	case s.question && foreignWh().starts(s.words):
		return wantsAnswer
	case foreignChange().within(s.words), eastAsianChange(run):
		return wantsChange
	case foreignPlan().within(s.words), eastAsianPlan(run):
		return wantsPlan
	case foreignReview().within(s.words), eastAsianReview(run):
		return wantsReview
	case foreignAsk().within(s.words), eastAsianAsk(run):
		return wantsAnswer
	case s.question && foreignYesNo().starts(s.words) && !foreignRequest().within(s.words),
		s.question && eastAsianWh(run) && !eastAsianPlease(run):
		return wantsAnswer
	}
	return noIntent
}

// eastAsianRun joins the words of a sentence that has Chinese, Japanese or Korean in it.
func eastAsianRun(s sentence) string {
	eastAsian := func(r rune) bool { return unspaced(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Hangul, r) }
	if !slices.ContainsFunc(s.words, func(w word) bool { return strings.ContainsFunc(w.key, eastAsian) }) {
		return ""
	}
	var run strings.Builder
	for _, w := range s.words {
		run.WriteString(w.key)
	}
	return run.String()
}

var (
	foreignRemake = phrases(
		"reescribir|reescribe|migrar|migra|reescrever|reescreva|réécrire",
		"réécris|migrer|riscrivere|migrare|migrieren|umschreiben|herschrijven", "переписать|перепиши|перевести",
		"neu schreiben|implementieren",
	)
	foreignWhole = phrases(
		"todo|toda|tout|toute|tutto|tutta|gesamte|gesamten|ganze|ganzen|komplette|hele|весь|всю|всё el|la|o|a|le|il? " +
			"backend|frontend|aplicación|aplicação|lapplication|app|anwendung|proyecto|projeto|projet|progetto|projekt|project|código|code|" +
			"codebase|sistema|système|system|проект|бэкенд|фронтенд|приложение|код",
	)
)

// foreignEpic matches "rewrite the whole backend" in another language.
func foreignEpic(s sentence) bool {
	run := eastAsianRun(s)
	return foreignRemake().within(s.words) && foreignWhole().within(s.words) || eastAsianRemake(run) && eastAsianWhole(run)
}
