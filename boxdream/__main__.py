from boxdream.app.cli import main

main()
