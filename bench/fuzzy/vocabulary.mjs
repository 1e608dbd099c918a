// The words of the generated tasks. Commas part the entries, and bars the ways to write one. `%` stands for a name.

const LATIN = ['b d f g h k l m n p r s t v br st tr', 'a e i o u', 'n r l s t m x ra no ta'];

export const LANGUAGES = {
  en: {
    sounds: LATIN,
    towns: 'Leeds,Bristol,Dayton,Portland,Halifax,Newport,Kingston,Milton Keynes,Perth,San Diego,Durham,York',
    streets: '% Street|% St,% Road|% Rd,% Avenue|% Ave,% Close|% Cl,% Drive|% Dr.,North % Way|N % Way',
    flats: 'Flat %|Apartment %|Apt %,Unit %|Suite %|#%',
    address: ['flat house street town', 'house street flat town', 'house street town postcode'],
    trades:
      'Logistics,Engineering|Eng.,Foods,International Trading|Intl Trading,Software,Building Supplies,Dental Care',
    forms: '% Ltd|% Limited,% Inc.|% Incorporated,% LLC|% Limited Liability Company,% plc|% Public Limited Company',
    goods: 'Tablets|Tabs,Copper Wire,Wood Screws,Olive Oil,Wireless Headphones,Wall Paint,Garden Hose,Battery Pack',
    traits: 'black|blk,white|wht,stainless steel,extra strong,for outdoor use,organic,heavy duty',
  },
  de: {
    sounds: ['b d f g h k l m n r s w sch st kr', 'a e i o u ei ü', 'n r l ch rt ng ld mann berg'],
    towns: 'Köln,Bremen,Leipzig,Graz,Bad Homburg,Frankfurt am Main|Frankfurt,Kassel,Zürich,Ulm,Rostock',
    streets: '%straße|%str.|% Straße,%weg,%platz|%pl.,Am %,%allee',
    flats: 'Wohnung %|Whg. %,Etage %|Stock %',
    address: ['street house postcode town', 'street house flat town', 'town street house'],
    trades: 'Maschinenbau,Spedition,Bäckerei,Elektrotechnik,Immobilien Verwaltung|Immobilien Verw.,Großhandel',
    forms: '% GmbH|% Gesellschaft mit beschränkter Haftung,% AG|% Aktiengesellschaft,% e.V.|% eingetragener Verein',
    goods: 'Filmtabletten|Filmtabl.,Kupferkabel,Holzschrauben,Apfelsaft,Wandfarbe,Gartenschlauch,Kühlschrank',
    traits: 'schwarz|schw.,weiß,verzinkt|verz.,extra stark,für den Außenbereich,naturtrüb',
  },
  fr: {
    sounds: ['b c d f g l m n p r s v ch', 'a e i o ou é ai', 'n r l t lle nd rd ux'],
    towns: 'Lyon,Nantes,Lille,Saint-Étienne|St-Étienne,Namur,Aix-en-Provence,Dijon,Québec,Brest',
    streets: 'rue %|r. %,avenue %|av. %,boulevard %|bd %,place de %|pl. de %,chemin du %|ch. du %',
    flats: 'appartement %|appt %,bâtiment %|bât. %',
    address: ['house street postcode town', 'flat house street town', 'house street flat town'],
    trades: 'Transports,Boulangerie,Travaux Publics,Conseil,Informatique|Info.,Menuiserie Générale',
    forms:
      '% SARL|% société à responsabilité limitée|% S.A.R.L.,% SA|% société anonyme,% SAS|% société par actions simplifiée',
    goods: 'comprimés|cp,câble souple,vis à bois,huile de noix,peinture murale,casque sans fil',
    traits: 'noir,blanc,acier inoxydable|acier inox,très résistant,pour extérieur',
  },
  es: {
    sounds: ['b c d f g l m n p r s t v', 'a e i o u ia', 'n r l s z do ro na'],
    towns: 'Sevilla,Bilbao,Málaga,Rosario,Puebla,San Sebastián,Vigo,Santa Cruz|Sta. Cruz,Lima',
    streets: 'Calle %|C/ %,Avenida %|Avda. %,Plaza de %|Pza. %,Paseo del %',
    flats: 'piso %|planta %,puerta %|pta. %',
    address: ['street house flat town', 'street house postcode town'],
    trades: 'Construcciones|Constr.,Alimentación,Hermanos|Hnos.,Servicios Técnicos,Distribuciones,Seguros',
    forms:
      '% S.L.|% Sociedad Limitada|% SL,% S.A.|% Sociedad Anónima,% S.A. de C.V.|% Sociedad Anónima de Capital Variable',
    goods: 'comprimidos|comp.,cable eléctrico,tornillos,aceite de oliva,pintura plástica,manguera',
    traits: 'negro,blanco,acero inoxidable|acero inox.,extra fuerte,para exterior',
  },
  pl: {
    sounds: ['b d g k l m p r s w sz cz', 'a e i o u y ó', 'n r l k wa ski nik ł'],
    towns: 'Kraków,Łódź,Gdańsk,Poznań,Zielona Góra,Toruń,Nowy Sącz,Lublin',
    streets: 'ulica %|ul. %|%,aleja %|al. %,plac %|pl. %,osiedle %|os. %',
    flats: 'm. %|mieszkanie %,lok. %|lokal %',
    address: ['street house flat town', 'street house postcode town'],
    trades: 'Budownictwo,Transport,Hurtownia,Usługi Informatyczne,Meble,Zakład Produkcyjny|Zakł. Prod.',
    forms:
      '% sp. z o.o.|% spółka z ograniczoną odpowiedzialnością,% S.A.|% spółka akcyjna,% sp.k.|% spółka komandytowa',
    goods: 'tabletki powlekane|tabl. powl.,przewód miedziany,wkręty do drewna,sok jabłkowy,farba ścienna',
    traits: 'czarny,biały,stal nierdzewna,ocynkowany|ocynk.,do ogrodu',
  },
  ru: {
    sounds: ['б в г д к л м н п р с т ст', 'а е и о у я', 'н р л в ск мир кс'],
    towns: 'Казань,Омск,Пермь,Нижний Новгород|Н. Новгород,Самара,Тверь,Санкт-Петербург,Тула',
    streets: 'улица %|ул. %,проспект %|пр-т %,переулок %|пер. %',
    flats: 'квартира %|кв. %,офис %|оф. %',
    address: ['town street house flat', 'postcode town street house', 'street house flat town'],
    trades: 'Строй,Торговый дом,Логистика,Завод,Сервис,Научный центр',
    forms:
      'ООО %|Общество с ограниченной ответственностью %|% ООО,АО %|Акционерное общество %,ПАО %|Публичное акционерное общество %',
    goods: 'таблетки|табл.,кабель медный,саморезы,масло подсолнечное|масло подс.,краска фасадная',
    traits: 'чёрный|черн.,белый|бел.,нержавеющая сталь|нерж. сталь,усиленный,для улицы',
  },
  zh: {
    characters:
      '华安泰丰恒瑞祥和顺达兴隆盛宏伟金银天地山川江河星辰光明新美佳康乐福德信诚智联创通宝龙凤鹏飞春秋嘉永正中',
    towns: '广州|广州市,武汉|武汉市,天津|天津市,重庆,苏州|苏州市,西安,厦门,长沙|长沙市,宁波',
    streets: '%路,%大道,%街,%东路',
    flats: '%室|%房,%栋|%幢',
    address: ['town street house flat', 'town street house'],
    trades: '机械制造|机械,建筑工程,医药,信息技术,进出口,餐饮管理|餐饮,纺织,文化传媒',
    forms: '%有限公司|%有限责任公司|%公司,%股份有限公司|%股份,%集团有限公司|%集团',
    goods: '胶囊,铜芯电线|电线,木螺丝,花生油,无线耳机,墙面漆',
    traits: '黑色|黑,白色|白,不锈钢,加厚,户外用',
  },
  ja: {
    characters: '山田川本中村松井木林森高石原野藤岡島大小上下東西北南日光和平富士丸三',
    towns: '横浜市|横浜,札幌市|札幌,神戸市,福岡市|福岡,仙台市,名古屋市|名古屋',
    streets: '%町,%通,%台',
    flats: '%号室|%号,%階',
    address: ['town street house flat', 'postcode town street house'],
    trades: '製作所,商事,建設,電機,運輸,システム,フーズ',
    forms: '株式会社%|(株)%|%株式会社,有限会社%|(有)%,合同会社%',
    goods: '錠剤|錠,ケーブル,木ねじ,ごま油,イヤホン,水性塗料',
    traits: '黒|ブラック,白|ホワイト,ステンレス,強力,屋外用',
  },
};
