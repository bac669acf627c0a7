package sizing

import (
	"slices"
	"strings"
	"unicode"
)

// A few words of Spanish, Portuguese, French, Italian, German, Russian,
// Chinese, Japanese and Korean. What they miss is taken as a change.
var (
	foreignChange = phrases(
		"arregla|arreglar|arreglarlo|arréglalo|corrige|corrígelo|corregir|corregirlo|añade|añadir|agrega|agregar|implementa|implementar|cambia|cambiar|elimina|eliminar|actualiza|actualizar",
		"corrija|corrigir|conserte|consertar|adicione|adicionar|implemente|atualize|atualizar",
		"corriger|corrigez|ajoute|ajouter|ajoutez|implémente|implémenter|supprime|supprimer|répare|réparer",
		"correggi|correggere|aggiungi|aggiungere|implementare|rimuovi",
		"behebe|beheben|korrigiere|korrigieren|füge|hinzufügen|implementiere|implementieren|ändere|ändern|entferne|entfernen|repariere|reparieren",
		"исправь|исправьте|исправить|добавь|добавьте|добавить|реализуй|реализовать|удали|почини|обнови",
	)
	foreignPlan   = phrases("propón|proponha|planifica|planeje|planifie|proponi|entwirf|спланируй|предложи", "un|um|einen plan|plano", "план")
	foreignReview = phrases("revisa|revisar|relis|relire|relisez|revisiona|prüfe|überprüfe|prüfen|überprüfen|проверь|проверьте|ревью")
	foreignAsk    = phrases("explica|explícame|explicar|explique|expliquer|expliquez|spiega|spiegami|erkläre|erklären|объясни|объясните|расскажи")
	foreignWh     = phrases(
		"qué|cómo|dónde|cuál|cuándo|como|onde|qual|pourquoi|quel|quelle|où|quest|perché|cosa|warum|wieso|weshalb|wie|wo|welche|welcher|wofür",
		"por|para|o qué|que", "que fait|hace|faz", "comment fonctionne|marche|est", "was macht|ist|bedeutet|passiert", "почему|зачем|как|что|где|какой",
	)
)

// eastAsian lists words to be found within a run of text, strongest intent first.
var eastAsian = [...]struct {
	intent intent
	words  string
}{
	{wantsChange, "修复 修正 修改 添加 增加 请实现 删除 重构 改成 追加 実装して 直して 削除 変更して 수정 추가 구현해 고쳐 삭제"},
	{wantsPlan, "制定计划 设计方案 計画を 設計案 계획을"},
	{wantsReview, "审查 评审 审核 レビューして レビューお願い レビューをお願い 리뷰해 검토해"},
	{wantsAnswer, "为什么 是什么 做什么 解释 なぜ どうして 説明して 教えて 何ですか 설명해 무엇"},
}

// foreignIntent reads a sentence in another language, if it has a known word.
func foreignIntent(s sentence) (intent, bool) {
	switch {
	case foreignChange().within(s.words):
		return wantsChange, true
	case foreignPlan().within(s.words):
		return wantsPlan, true
	case foreignReview().within(s.words):
		return wantsReview, true
	case foreignAsk().within(s.words), s.question && foreignWh().starts(s.words):
		return wantsAnswer, true
	}
	var joined strings.Builder
	for _, w := range s.words {
		if strings.ContainsFunc(w.key, func(r rune) bool { return unspaced(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Hangul, r) }) {
			joined.WriteString(w.key)
		}
	}
	if joined.Len() == 0 {
		return noIntent, false
	}
	for _, known := range eastAsian {
		for word := range strings.FieldsSeq(known.words) {
			if strings.Contains(joined.String(), word) {
				return known.intent, true
			}
		}
	}
	return noIntent, false
}

// eastAsianRemake matches "rewrite the whole …" in Chinese and Japanese.
func eastAsianRemake(run string) bool {
	return slices.ContainsFunc([]string{"重写整个", "重构整个", "迁移整个", "全体を書き直", "全体を移行"}, func(words string) bool {
		return strings.Contains(run, words)
	})
}
